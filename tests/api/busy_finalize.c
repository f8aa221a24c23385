/* On 2 ranks: MPI_Finalize() begins while rank 0's progress thread is inside MPI. */
#include <stdatomic.h>

#include <ramify.h>

#include "support/expect.h"

enum {
    LINGER = 200 /* milliseconds */
};

static atomic_bool has_entered, has_left;

/* It blocks, to widen the moment that a poll would take. */
static void linger_in_mpi(ramify_status status, size_t length, void *unused)
{
    (void)length, (void)unused;
    OK(status);
    has_entered = true;
    OK(MPI_Recv(NULL, 0, MPI_BYTE, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    has_left = true;
}

int main(void)
{
    ramify_context *context;

    start_mpi(2, MPI_THREAD_MULTIPLE);
    OK(ramify_init(MPI_COMM_WORLD, &context));
    if (rank == 0) {
        OK(ramify_receive(context, NULL, 0, 1, TAG, linger_in_mpi, NULL, NULL));
        while (!has_entered)
            nap(1);
        nap(LINGER / 10);
    } else {
        OK(ramify_send(context, NULL, 0, 0, TAG, 0, NULL, NULL, NULL));
        nap(LINGER);
        OK(MPI_Send(NULL, 0, MPI_BYTE, 0, TAG, MPI_COMM_WORLD));
    }
    OK(MPI_Finalize());
    EXPECT(rank != 0 || has_left, "the callback outlived MPI");
    OK(ramify_finalize(context));
    return EXIT_SUCCESS;
}
