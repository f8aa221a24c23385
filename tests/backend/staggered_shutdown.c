/* ranks: 3. From StarPU 1.4 on, shutting down is local. Rank 0 does, and starts again, while the
 * others still multicast. The second run's messages must not reach the first. */
#include "backend/case.h"

enum {
    RANKS = 3
};

static void send_from(int origin, int value, int first_recipient, MPI_Comm comm)
{
    struct buffer data = buffer_new(LARGE);

    if (rank == origin) {
        buffer_hold(data, value);
        for (int to = first_recipient; to < RANKS; to++)
            if (to != origin)
                OK(starpu_mpi_isend_detached(data.handle, to, TAG, comm, NULL, NULL));
        starpu_data_release(data.handle);
    } else {
        OK(starpu_mpi_recv(data.handle, origin, TAG, comm, MPI_STATUS_IGNORE));
        buffer_verify(data, value);
    }
    buffer_free(data);
}

int main(int argc, char **argv)
{
    MPI_Comm comm;

    EXPECT(argc == 2, "usage: staggered_shutdown multiple|serialized");
    start_mpi(RANKS,
              strcmp(argv[1], "multiple") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    start_starpu_on(comm);
    send_from(1, 1, 0, comm);
    if (rank == 0) {
        stop_starpu();
        start_starpu_on(comm);
    }
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank != 0) {
        send_from(1, 2, 1, comm);
        stop_starpu();
        start_starpu_on(comm);
    }
    send_from(0, 3, 0, comm);
    stop_starpu();

    /* Ranks that start together close what the earlier runs have left. */
    OK(MPI_Barrier(MPI_COMM_WORLD));
    start_starpu_on(comm);
    send_from(2, 4, 0, comm);
    stop_starpu();
    OK(MPI_Comm_free(&comm));
    return MPI_Finalize();
}
