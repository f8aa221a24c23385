/* On 2 ranks, the end of the job completes a communicator's first exchange, even if the rank that
 * names the communicator starts it last and has nothing to send. */
#include <ramify_starpu.h>

#include "backend/case.h"

static atomic_bool ending;

/* Rank 1 stalls once, in the shutdown's barrier, and hears the name only after rank 0 has found
 * the job quiet. Rank 0 is slow to answer it. */
int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    int code = PMPI_Ibarrier(comm, request);

    if (rank == 1 && atomic_exchange(&ending, false))
        nap(900);
    return code;
}

int MPI_Testsome(int count, MPI_Request requests[], int *completed, int indices[],
                 MPI_Status statuses[])
{
    if (rank == 0 && ending)
        nap(30);
    return PMPI_Testsome(count, requests, completed, indices, statuses);
}

int main(void)
{
    ramify_starpu_exchange *exchange;
    MPI_Comm comm;

    start_mpi(2, MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    start_starpu();
    introduce(comm);
    OK(ramify_starpu_exchange_create(comm, NULL, NULL, &exchange));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 0)
        nap(200);
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    ending = true;
    if (SINCE_1_4) /* the older one would add a barrier of its own */
        stop_starpu();
    OK(MPI_Finalize());
    OK(ramify_starpu_exchange_wait(exchange));
    ramify_starpu_exchange_free(exchange);
    return EXIT_SUCCESS;
}
