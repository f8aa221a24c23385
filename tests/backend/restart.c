/* ranks: 4. Runs of StarPU-MPI follow each other, with a slow rank, and never mix their messages.
 */
#include "backend/case.h"

static void multicast_on(MPI_Comm comm, struct buffer data, int value)
{
    if (rank == 0) {
        buffer_fill(data, value);
        multicast(data.handle, TAG, comm);
        return;
    }
    OK(starpu_mpi_recv(data.handle, 0, TAG, comm, MPI_STATUS_IGNORE));
    buffer_verify(data, value);
}

int main(void)
{
    MPI_Comm comms[2] = { MPI_COMM_WORLD };

    start_mpi(4, MPI_THREAD_SERIALIZED);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]));
    for (int run = 0; run < 4; run++) {
        start_starpu_on(comms[run / 2]);
        introduce(comms[1 - run / 2]);

        struct buffer data = buffer_new(LARGE);

        for (int c = 0; c < COUNT(comms); c++)
            multicast_on(comms[c], data, 2 * run + c);
        buffer_free(data);
        if (rank == run)
            nap(100);
        stop_starpu();
    }
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
