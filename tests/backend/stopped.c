/* ranks: 6. Ranks that are stopped hold up no transfer between the others. */
#include <signal.h>

#include "backend/case.h"

enum {
    RANKS = 6,
    DONE_TAG = 1,
    BULK = 24 << 20,
};

static int pids[RANKS];

/* These go past the backend. */
static void tell_done(void)
{
    OK(MPI_Send(NULL, 0, MPI_BYTE, 0, DONE_TAG, MPI_COMM_WORLD));
}

static void hear_done(int count)
{
    for (int has_come = false; count > 0; count -= has_come, nap(1)) {
        OK(MPI_Iprobe(MPI_ANY_SOURCE, DONE_TAG, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE));
        if (has_come)
            OK(MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, DONE_TAG, MPI_COMM_WORLD,
                        MPI_STATUS_IGNORE));
    }
}

static void await_all(void)
{
    for (int peer = 1; peer < ranks; peer++)
        await(peer);
    nap(20); /* or a rank might be stopped while it holds a lock in MPI's shared memory */
}

/* Until one of its threads has had a core to take the signal on, the others go on. */
static void stop(int victim)
{
    char path[64], line[256] = "";

    snprintf(path, sizeof(path), "/proc/%d/stat", pids[victim]);
    OK(kill(pids[victim], SIGSTOP));
    while (strstr(line, ") T ") == NULL) {
        FILE *file = fopen(path, "r");

        EXPECT(file != NULL && fgets(line, sizeof(line), file) != NULL, "cannot read %s", path);
        fclose(file);
        nap(1);
    }
}

/* The victim stops this many milliseconds into the first of two multicasts. */
static void pass_by(int victim, size_t size, unsigned delay)
{
    struct buffer data[] = { buffer_new(size), buffer_new(size / 2) };

    if (rank > 0) {
        post_receive(data[0].handle, 0, TAG);
        post_receive(data[1].handle, 0, TAG);
        notify(0);
        buffer_verify(data[0], victim);
        buffer_verify(data[1], -victim);
        if (rank != victim)
            tell_done();
    } else {
        buffer_fill(data[0], victim);
        buffer_fill(data[1], -victim);
        await_all();
        if (delay == 0)
            stop(victim);
        multicast(data[0].handle, TAG, MPI_COMM_WORLD);
        nap(delay);
        stop(victim);
        multicast(data[1].handle, TAG, MPI_COMM_WORLD);
        hear_done(ranks - 2);
        OK(kill(pids[victim], SIGCONT));
    }
    buffer_free(data[0]);
    buffer_free(data[1]);
}

static void pass_by_full_windows(void)
{
    struct buffer data = buffer_new(BULK);

    if (rank > 0) {
        post_receive(data.handle, 0, TAG);
        notify(0);
        buffer_verify(data, 1);
        if (rank == 1)
            tell_done();
    } else {
        buffer_fill(data, 1);
        await_all();
        for (int peer = 2; peer < ranks; peer++)
            stop(peer);
        for (int peer = ranks - 1; peer > 0; peer--, nap(50))
            post_send(data.handle, peer, TAG);
        hear_done(1);
        for (int peer = 2; peer < ranks; peer++)
            OK(kill(pids[peer], SIGCONT));
    }
    buffer_free(data);
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    int pid = getpid();

    start_mpi(RANKS, MPI_THREAD_MULTIPLE);
    OK(MPI_Allgather(&pid, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD));
    start_starpu();
    if (strcmp(scenario, "peers") == 0)
        pass_by_full_windows();
    for (int victim = 1; victim < ranks && strcmp(scenario, "before") == 0; victim++)
        pass_by(victim, victim % 2 == 1 ? 8 * LARGE : 100, 0);
    for (int victim = 1; victim <= 2 && strcmp(scenario, "midway") == 0; victim++)
        pass_by(victim, 4 * (size_t)LARGE, 60);
    return finish();
}
