/*
 * blocked_callback relay, on 4 ranks in a chain: rank 1's callback blocks until the ranks below it
 * have a later multicast, and rank 0 a later message of its own.
 *
 * blocked_callback signal|RAMIFY_WATCHDOG multiple|serialized, on 1 rank: a callback blocks until
 * a hang report names it. Standard error goes to the file `report`.
 */
#include <signal.h>
#include <stdatomic.h>

#include <ramify.h>

#include "support/expect.h"

enum {
    RANKS = 4,
    RELAY = 1,
    FIRST = TAG,
    SECOND,
    THIRD,
};

static ramify_context *context;
static atomic_int begun, ended;
static atomic_bool forbids_mpi;

/* Every poll makes one of these calls. */
int MPI_Testsome(int count, MPI_Request requests[], int *completed, int indices[],
                 MPI_Status statuses[])
{
    EXPECT(!forbids_mpi, "MPI was called beside a callback");
    return NEXT(MPI_Testsome)(count, requests, completed, indices, statuses);
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    EXPECT(!forbids_mpi, "MPI was called beside a callback");
    return NEXT(MPI_Improbe)(source, tag, comm, flag, message, status);
}

/* Past Ramify. */
static void tell(int to)
{
    OK(MPI_Send(NULL, 0, MPI_BYTE, to, TAG, MPI_COMM_WORLD));
}

static void hear(int from)
{
    OK(MPI_Recv(NULL, 0, MPI_BYTE, from, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void wait_and_free(ramify_request *request)
{
    OK(ramify_wait(request, NULL));
    ramify_request_free(request);
}

static void block_for_the_others(ramify_status status, size_t length, void *unused)
{
    (void)length, (void)unused;
    OK(status);
    begun++;
    tell(0);
    for (int peer = 0; peer < RANKS; peer++)
        if (peer != RELAY)
            hear(peer);
    ended++;
}

static void follow(ramify_status status, size_t length, void *unused)
{
    (void)length, (void)unused;
    OK(status);
    EXPECT(ended == 1, "a callback ran before the earlier one had returned");
    ended++;
}

static void relay(void)
{
    static const ramify_recipient first[] = { { 1, 3, FIRST }, { 2, 2, FIRST }, { 3, 1, FIRST } };
    static const ramify_recipient next[] = { { 1, 3, SECOND }, { 2, 2, SECOND }, { 3, 1, SECOND } };
    static unsigned char bytes[2][LARGE];
    ramify_request *request;

    if (rank == 0) {
        fill(bytes[0], LARGE, FIRST);
        fill(bytes[1], LARGE, SECOND);
        OK(ramify_multicast(context, bytes[0], LARGE, first, RANKS - 1, NULL, NULL, NULL));
        hear(RELAY);
        OK(ramify_multicast(context, bytes[1], LARGE, next, RANKS - 1, NULL, NULL, NULL));
        OK(ramify_receive(context, NULL, 0, RELAY, THIRD, NULL, NULL, &request));
    } else {
        OK(ramify_receive(context, bytes[0], LARGE, 0, FIRST,
                          rank == RELAY ? block_for_the_others : NULL, NULL, NULL));
        OK(ramify_receive(context, bytes[1], LARGE, 0, SECOND, rank == RELAY ? follow : NULL, NULL,
                          &request));
    }
    if (rank == RELAY) {
        while (begun == 0)
            nap(1);
        OK(ramify_send(context, NULL, 0, 0, THIRD, 0, NULL, NULL, NULL));
        ramify_request_free(request);
    } else {
        wait_and_free(request);
        tell(RELAY);
    }
    OK(ramify_finalize(context));
    EXPECT(rank != RELAY || ended == 2, "only %d callbacks have returned", (int)ended);
    verify(bytes[0], LARGE, FIRST);
    verify(bytes[1], LARGE, SECOND);
}

static bool is_reported(void)
{
    FILE *file = fopen("report", "r");
    bool found = false;
    char line[256];

    EXPECT(file != NULL, "cannot read the report");
    while (fgets(line, sizeof(line), file) != NULL)
        found |= strstr(line, "a callback has been running") != NULL;
    fclose(file);
    return found;
}

static bool raises, is_serialized;

static void block_for_a_report(ramify_status status, size_t length, void *unused)
{
    (void)status, (void)length, (void)unused;
    forbids_mpi = is_serialized;
    if (raises)
        raise(SIGUSR2);
    while (!is_reported())
        nap(1);
    forbids_mpi = false;
    ended++;
}

/* From a callback, so that all start in one step: two receives complete, and one stays pending. */
static void set_the_scene(ramify_status status, size_t length, void *unused)
{
    ramify_request *requests[2];

    (void)status, (void)length, (void)unused;
    OK(ramify_receive(context, NULL, 0, 0, THIRD, NULL, NULL, NULL));
    OK(ramify_receive(context, NULL, 0, 0, FIRST, block_for_a_report, NULL, &requests[0]));
    OK(ramify_receive(context, NULL, 0, 0, SECOND, NULL, NULL, &requests[1]));
    for (int i = 0; i < 2; i++) {
        OK(ramify_cancel(requests[i]));
        ramify_request_free(requests[i]);
    }
}

static void report(void)
{
    ramify_request *request;

    OK(ramify_receive(context, NULL, 0, 0, FIRST, set_the_scene, NULL, &request));
    OK(ramify_cancel(request));
    ramify_request_free(request);
    while (ended == 0)
        nap(1);
    OK(ramify_finalize(context));
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1, "name a mode");

    bool relays = strcmp(argv[1], "relay") == 0;

    raises = strcmp(argv[1], "signal") == 0;
    is_serialized = argc > 2 && strcmp(argv[2], "serialized") == 0;
    start_mpi(relays ? RANKS : 1, is_serialized ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE);
    if (!relays) {
        EXPECT(freopen("report", "w", stderr) != NULL, "cannot write the report");
        OK(setvbuf(stderr, NULL, _IONBF, 0));
    }
    OK(ramify_init(MPI_COMM_WORLD, &context));
    if (relays)
        relay();
    else
        report();
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
