/* ranks: 2. Communicators and runs of StarPU-MPI may end in any order. */
#include "backend/case.h"

static void send_one(MPI_Comm comm)
{
    struct buffer data = buffer_new(LARGE);

    if (rank == 0) {
        buffer_fill(data, 1);
        OK(starpu_mpi_send(data.handle, 1, TAG, comm));
    } else {
        OK(starpu_mpi_recv(data.handle, 0, TAG, comm, MPI_STATUS_IGNORE));
        buffer_verify(data, 1);
    }
    buffer_free(data);
}

static void outlast_two_runs(void)
{
    MPI_Comm alone, both;

    OK(MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &alone));
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &both));
    for (int run = 0; run < 2; run++) {
        start_starpu_on(alone);
        introduce(both);
        send_one(both);
        stop_starpu();
    }
    OK(MPI_Comm_free(&both));
    OK(MPI_Comm_free(&alone));
}

static void free_before_the_shutdown(MPI_Comm comm)
{
    start_starpu_on(comm);
    send_one(comm);
    OK(MPI_Comm_free(&comm));
    stop_starpu();
}

/* Each rank does its part while the other waits. */
static void free_after_a_late_start(MPI_Comm comm)
{
    if (rank == 0)
        start_starpu_on(comm);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 1)
        start_starpu_on(comm);
    send_one(comm);
    for (int turn = 0; turn < 2; turn++) {
        if (rank == turn) {
            stop_starpu();
            OK(MPI_Comm_free(&comm));
        }
        OK(MPI_Barrier(MPI_COMM_WORLD));
    }
}

int main(int argc, char **argv)
{
    MPI_Comm comm;

    EXPECT(argc == 2, "usage: borrowed_communicator outsiders|before|late");
    start_mpi(2, MPI_THREAD_MULTIPLE);
    if (strcmp(argv[1], "outsiders") == 0) {
        outlast_two_runs();
        return MPI_Finalize();
    }
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    if (strcmp(argv[1], "before") == 0)
        free_before_the_shutdown(comm);
    else
        free_after_a_late_start(comm);
    return MPI_Finalize();
}
