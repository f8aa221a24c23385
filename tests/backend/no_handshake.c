/* ranks: 3. After sound traffic on one communicator, in this run and an earlier one, the ranks
 * shut down while rank 1 awaits a `receive` or an `exchange` on another, where the rest do nothing.
 */
#include <ramify_starpu.h>

#include "backend/case.h"

static ramify_starpu_exchange *start_exchange(MPI_Comm comm)
{
    ramify_starpu_exchange *exchange;

    OK(ramify_starpu_exchange_create(comm, NULL, NULL, &exchange));
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    return exchange;
}

static void use(MPI_Comm comm)
{
    struct buffer data = buffer_new(1);
    ramify_starpu_exchange *exchange;

    introduce(comm);
    for (int repeat = 0; repeat < 2; repeat++)
        if (rank == 0)
            multicast(data.handle, TAG, comm);
        else
            OK(starpu_mpi_recv(data.handle, 0, TAG, comm, MPI_STATUS_IGNORE));
    buffer_free(data);
    exchange = start_exchange(comm);
    OK(ramify_starpu_exchange_wait(exchange));
    ramify_starpu_exchange_free(exchange);
}

int main(int argc, char **argv)
{
    MPI_Comm used, unused;

    start(3);
    EXPECT(argc > 1, "name a mistake");
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &used));
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &unused));
    use(used);
    stop_starpu();
    start_starpu();
    use(used);
    introduce(unused);
    if (rank == 1 && strcmp(argv[1], "exchange") == 0)
        ramify_starpu_exchange_free(start_exchange(unused));
    else if (rank == 1)
        OK(starpu_mpi_irecv_detached(buffer_new(1).handle, 0, TAG + 1, unused, NULL, NULL));
    if (!SINCE_1_4) /* a newer one would first wait for the receive, as stock does */
        stop_starpu();
    return MPI_Finalize();
}
