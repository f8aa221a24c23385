/* On 2 ranks, the end of the job completes a communicator's first exchange, even if the rank that
 * names the communicator starts it last and has nothing to send. With an argument, the name is also
 * far slower than the traffic on other communicators, as MPI allows. */
#include <pthread.h>

#include <ramify_starpu.h>

#include "backend/case.h"

static atomic_bool ending;
static MPI_Comm slow_comm = MPI_COMM_NULL;

static struct {
    pthread_t thread;
    atomic_bool is_held;
    uint64_t value;
} name;

static void *pass_on(void *unused)
{
    MPI_Request request;

    nap(3000);
    OK(PMPI_Ibcast(&name.value, 1, MPI_UINT64_T, 0, slow_comm, &request));
    OK(PMPI_Wait(&request, MPI_STATUS_IGNORE));
    return unused;
}

int MPI_Ibcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
               MPI_Request *request)
{
    if (comm != slow_comm || rank != root)
        return NEXT(MPI_Ibcast)(buffer, count, datatype, root, comm, request);
    EXPECT(datatype == MPI_UINT64_T && count == 1 && !name.is_held, "that is no name");
    name.value = *(const uint64_t *)buffer;
    OK(pthread_create(&name.thread, NULL, pass_on, NULL));
    name.is_held = true;
    return NEXT(MPI_Isend)(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, comm, request);
}

/* Rank 1 stalls once, in the shutdown's barrier, and hears the name only after rank 0 has found
 * the job quiet. Rank 0 is slow to answer it. */
int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    int code = NEXT(MPI_Ibarrier)(comm, request);

    if (rank == 1 && atomic_exchange(&ending, false))
        nap(900);
    return code;
}

int MPI_Testsome(int count, MPI_Request requests[], int *completed, int indices[],
                 MPI_Status statuses[])
{
    if (rank == 0 && ending)
        nap(30);
    return NEXT(MPI_Testsome)(count, requests, completed, indices, statuses);
}

int main(int argc, char *argv[])
{
    ramify_starpu_exchange *exchange;
    MPI_Comm comm;

    (void)argv;
    start_mpi(2, MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    if (argc > 1)
        slow_comm = comm;
    start_starpu();
    introduce(comm);
    OK(ramify_starpu_exchange_create(comm, NULL, NULL, &exchange));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 0)
        nap(200);
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    ending = true;
    if (SINCE_1_4 || argc > 1) /* the older one adds a barrier of its own */
        stop_starpu();
    if (argc > 1 && rank == 0) {
        EXPECT(name.is_held, "no name was held back");
        OK(pthread_join(name.thread, NULL));
    }
    OK(MPI_Finalize());
    OK(ramify_starpu_exchange_wait(exchange));
    ramify_starpu_exchange_free(exchange);
    return EXIT_SUCCESS;
}
