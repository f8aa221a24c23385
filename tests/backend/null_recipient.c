/* ranks: 3. A send to MPI_PROC_NULL completes, alone or among others, and on any communicator. */
#include "backend/case.h"

static void send_on(MPI_Comm comm, size_t size)
{
    struct buffer data = buffer_new(size);

    buffer_fill(data, rank);
    OK(starpu_mpi_send(data.handle, MPI_PROC_NULL, TAG, comm));
    OK(starpu_mpi_isend_detached(data.handle, MPI_PROC_NULL, TAG, comm, count_callback, NULL));
    if (rank == 0) {
        buffer_hold(data, TAG);
        for (int to = 1; to < ranks; to++) {
            OK(starpu_mpi_isend_detached(data.handle, MPI_PROC_NULL, TAG, comm, NULL, NULL));
            OK(starpu_mpi_isend_detached(data.handle, to, TAG, comm, NULL, NULL));
        }
        starpu_data_release(data.handle);
    } else {
        OK(starpu_mpi_irecv_detached(data.handle, 0, TAG, comm, NULL, NULL));
    }
    buffer_verify(data, TAG);
    buffer_free(data);
}

int main(void)
{
    MPI_Comm copy;

    start(3);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &copy));
    introduce(copy);
    send_on(MPI_COMM_WORLD, 1);
    send_on(MPI_COMM_WORLD, LARGE);
    send_on(copy, LARGE);
    stop_starpu();
    EXPECT(callbacks == 3, "%d of 3 callbacks have run", (int)callbacks);
    OK(MPI_Comm_free(&copy));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
