/* trouble MODE [NUMBER], on 4 ranks: situations that must neither hang nor lose a byte. */
#include <signal.h>
#include <sys/resource.h>

#include "backend/case.h"

enum {
    RANKS = 4,
    MIB = 1 << 20,
    RELAY = 2, /* in a chain from rank 0 */
};

static long peak_mib(void)
{
    struct rusage usage;

    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss / 1024;
}

/* Multicasts come early, and are asked for in reverse, one at a time. */
static void early(int count)
{
    EXPECT(count > 0, "give the number of messages");

    struct buffer *buffers = allocate((size_t)count * sizeof(*buffers));

    for (int i = 0; i < count; i++)
        buffers[i] = buffer_new(LARGE);
    for (int i = 0; i < count && rank == 0; i++) {
        buffer_fill(buffers[i], i);
        multicast(buffers[i].handle, i, MPI_COMM_WORLD);
    }
    for (int i = count - 1; i >= 0 && rank > 0; i--) {
        receive(buffers[i].handle, 0, i);
        buffer_verify(buffers[i], i);
    }
    for (int i = 0; i < count; i++)
        buffer_free(buffers[i]);
    free(buffers);
}

/* Every rank blocks in a send before it receives. */
static void ring(int laps)
{
    struct buffer data = buffer_new(LARGE);

    for (int lap = 0; lap < laps; lap++) {
        buffer_fill(data, rank + lap);
        OK(starpu_mpi_send(data.handle, (rank + 1) % RANKS, TAG, MPI_COMM_WORLD));
        receive(data.handle, (rank + RANKS - 1) % RANKS, TAG);
        buffer_verify(data, (rank + RANKS - 1) % RANKS + lap);
    }
    buffer_free(data);
}

/* For a second, rank 0 sends with tag 7 what rank 1 expects with tag 8. */
static void mismatch(int signal)
{
    struct buffer first = buffer_new(1000), second = buffer_new(2000);

    starpu_data_set_coordinates(second.handle, 2, 3, -4);
    if (rank == 0)
        OK(starpu_mpi_issend_detached(first.handle, 1, 7, MPI_COMM_WORLD, NULL, NULL));
    if (rank == 1)
        post_receive(second.handle, 0, 8);
    nap(1000);
    if (signal != 0)
        raise(SIGUSR2);
    nap(200);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 0)
        post_send(second.handle, 1, 8);
    if (rank == 1)
        post_receive(first.handle, 0, 7);
    buffer_free(first);
    buffer_free(second);
}

/* The relay stops before the multicast. Its parent sends it the signal after a while. */
static void interrupt_relay(int seconds, int signal)
{
    struct buffer data = buffer_new((size_t)128 * MIB);
    int relay_process = getpid();

    buffer_fill(data, rank);
    if (rank > 0)
        post_receive(data.handle, 0, TAG);
    OK(MPI_Bcast(&relay_process, 1, MPI_INT, RELAY, MPI_COMM_WORLD));
    OK(MPI_Barrier(MPI_COMM_WORLD));

    long before = peak_mib();

    if (rank == RELAY - 1) {
        nap(100);
        OK(kill(relay_process, SIGSTOP));
        notify(0);
        nap(1000 * (unsigned)seconds);
        raise(SIGUSR2);
        nap(100);
        OK(kill(relay_process, signal));
    } else if (rank == 0) {
        await(RELAY - 1);
        multicast(data.handle, TAG, MPI_COMM_WORLD);
    }
    buffer_verify(data, 0);
    printf("grew by %ld MiB\n", peak_mib() - before);
    buffer_free(data);
}

static void multicast_from_each(size_t size, MPI_Comm comm)
{
    struct buffer data = buffer_new(size);

    for (int origin = 0; origin < RANKS; origin++) {
        if (rank == origin) {
            buffer_fill(data, origin);
            multicast(data.handle, TAG, comm);
        }
        OK(MPI_Barrier(MPI_COMM_WORLD));
        if (rank != origin)
            OK(starpu_mpi_recv(data.handle, origin, TAG, comm, MPI_STATUS_IGNORE));
        buffer_verify(data, origin);
    }
    buffer_free(data);
}

/* Much of the backend, the same on every rank. */
static void tour(void)
{
    MPI_Comm twin;

    OK(MPI_Comm_dup(MPI_COMM_WORLD, &twin));
    introduce(twin);
    multicast_from_each(100, MPI_COMM_WORLD);
    multicast_from_each(LARGE, MPI_COMM_WORLD);
    multicast_from_each(10000, twin);
    ring(1);
    OK(starpu_mpi_barrier(twin));
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

    start(RANKS);
    if (strcmp(mode, "early") == 0)
        early(number);
    else if (strcmp(mode, "ring") == 0)
        ring(number);
    else if (strcmp(mode, "mismatch") == 0)
        mismatch(number);
    else if (strcmp(mode, "pause") == 0)
        interrupt_relay(number, SIGCONT);
    else if (strcmp(mode, "kill") == 0)
        interrupt_relay(number, SIGKILL);
    else if (strcmp(mode, "tour") == 0)
        tour();
    else
        EXPECT(false, "there is no mode '%s'", mode);
    return finish();
}
