/* ranks: 4. In a chain, rank 1's callback blocks until the ranks below it have a later multicast,
 * and rank 0 a later message of its own. The argument says whether it is the callback of a transfer
 * or of an acquisition that the transfer's end grants. */
#include <pthread.h>
#include <signal.h>

#include "backend/case.h"

enum {
    RANKS = 4,
    RELAY = 1,
    FIRST = TAG,
    SECOND,
};

static struct buffer first, second;
static atomic_bool has_begun, has_ended;

/* Past the backend. */
static void tell(int to)
{
    OK(MPI_Send(NULL, 0, MPI_BYTE, to, TAG, MPI_COMM_WORLD));
}

static void hear(int from)
{
    OK(MPI_Recv(NULL, 0, MPI_BYTE, from, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void block(void *acquired)
{
    raise(SIGUSR2);
    has_begun = true;
    tell(0);
    for (int peer = 0; peer < RANKS; peer++)
        if (peer != RELAY)
            hear(peer);
    has_ended = true;
    if (acquired != NULL)
        starpu_data_release(acquired);
}

static void follow(void *unused)
{
    EXPECT(has_ended, "a callback ran before the earlier one had returned");
    count_callback(unused);
}

/* The priorities fix the order of the chain. */
static void send_down_the_chain(struct buffer data, int tag)
{
    buffer_hold(data, tag);
    for (int to = 1; to < RANKS; to++)
        OK(starpu_mpi_isend_detached_prio(data.handle, to, tag, RANKS - to, MPI_COMM_WORLD, NULL,
                                          NULL));
    starpu_data_release(data.handle);
}

static void post_relays_receives(bool acquires)
{
    OK(starpu_mpi_irecv_detached(first.handle, 0, FIRST, MPI_COMM_WORLD, acquires ? NULL : block,
                                 NULL));
    if (acquires)
        OK(starpu_data_acquire_cb(first.handle, STARPU_R, block, first.handle));
    OK(starpu_mpi_irecv_detached(second.handle, 0, SECOND, MPI_COMM_WORLD, follow, NULL));
}

/* It becomes ready, in all likelihood, behind the barrier that the main thread has entered. */
static void *send_late(void *token)
{
    nap(100);
    post_send(token, 0, SIGNAL_TAG);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t sender = 0;

    start(RANKS);
    first = buffer_new(LARGE);
    second = buffer_new(LARGE);

    struct buffer token = buffer_new(1);

    if (rank == RELAY) {
        post_relays_receives(argc > 1 && strcmp(argv[1], "acquisition") == 0);
    } else if (rank > RELAY) {
        post_receive(first.handle, 0, FIRST);
        post_receive(second.handle, 0, SECOND);
    }
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 0) {
        send_down_the_chain(first, FIRST);
        hear(RELAY);
        send_down_the_chain(second, SECOND);
        await(RELAY);
        tell(RELAY);
    } else if (rank == RELAY) {
        while (!has_begun)
            nap(1);
        OK(pthread_create(&sender, NULL, send_late, token.handle));
    } else {
        settle(second.handle);
        tell(RELAY);
    }
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    if (rank == RELAY) {
        EXPECT(has_ended, "the barrier returned before an earlier callback");
        OK(pthread_join(sender, NULL));
    }
    buffer_verify(first, FIRST);
    buffer_verify(second, SECOND);
    buffer_free(first);
    buffer_free(second);
    buffer_free(token);
    stop_starpu();
    EXPECT(callbacks == (rank == RELAY), "the second callback ran %d times", (int)callbacks);
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
