/* ranks: 4. A rank without StarPU meets the others' barriers with its own MPI_Barrier(). */
#include "backend/case.h"

int main(void)
{
    MPI_Comm group;

    start_mpi(4, MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_split(MPI_COMM_WORLD, rank == 3, rank, &group));
    if (rank == 3) {
        OK(MPI_Barrier(MPI_COMM_WORLD));
        if (!SINCE_1_4) /* whose shutdown has no barrier */
            OK(MPI_Barrier(MPI_COMM_WORLD));
        OK(MPI_Finalize());
        return EXIT_SUCCESS;
    }
    start_starpu_on(group);

    struct buffer data = buffer_new(LARGE);

    if (rank == 0) {
        buffer_fill(data, 1);
        multicast(data.handle, TAG, group);
    } else {
        OK(starpu_mpi_irecv_detached(data.handle, 0, TAG, group, NULL, NULL));
    }
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    buffer_verify(data, 1);
    buffer_free(data);
    return finish();
}
