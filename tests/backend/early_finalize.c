/* ranks: 4. A program may finalise MPI without shutting down; what it owes is relayed first. The
 * recipients enter MPI_Finalize() before the multicast starts. */
#include "backend/case.h"

enum {
    RANKS = 4,
    SIZE = 16 * LARGE,
};

int main(void)
{
    start(RANKS);

    struct buffer data = buffer_new(SIZE);

    if (rank == 0) {
        OK(MPI_Barrier(MPI_COMM_WORLD));
        nap(200);
        buffer_hold(data, 1);
        for (int to = 1; to < RANKS; to++)
            OK(starpu_mpi_isend_detached_prio(data.handle, to, TAG, RANKS - to, MPI_COMM_WORLD,
                                              NULL, NULL));
        starpu_data_release(data.handle);
        settle(data.handle);
    } else {
        OK(starpu_mpi_irecv_detached(data.handle, 0, TAG, MPI_COMM_WORLD, count_callback, NULL));
        OK(MPI_Barrier(MPI_COMM_WORLD));
    }
    starpu_data_unregister_submit(data.handle);
    OK(MPI_Finalize());
    EXPECT(callbacks == (rank > 0), "the receive has not completed");
    verify(data.bytes, SIZE, 1);
    free(data.bytes);
    nap(20);       /* time for a thread that still polls to crash */
    if (SINCE_1_4) /* the older one calls MPI itself here */
        stop_starpu();
    return EXIT_SUCCESS;
}
