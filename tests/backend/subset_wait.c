/* ranks: 3. Waiting for all on a subset completes its messages while another rank is silent. */
#include "backend/case.h"

int main(void)
{
    MPI_Comm pair;

    start_mpi(3, MPI_THREAD_SERIALIZED);
    OK(MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair));
    start_starpu();
    introduce(pair);

    struct buffer data = buffer_new(8 * (size_t)LARGE);

    for (int round = 1; round <= 5 && rank < 2; round++) {
        if (rank == 0) {
            buffer_fill(data, round);
            OK(starpu_mpi_isend_detached(data.handle, 1, TAG, pair, count_callback, NULL));
        } else {
            OK(starpu_mpi_irecv_detached(data.handle, 0, TAG, pair, count_callback, NULL));
        }
        OK(starpu_mpi_wait_for_all(pair));
        EXPECT(callbacks == round, "round %d: the callback has not run", round);
        verify(data.bytes, data.size, round);
    }
    OK(MPI_Barrier(MPI_COMM_WORLD));
    buffer_free(data);
    return finish();
}
