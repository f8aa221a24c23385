/* ranks: 3. Synchronous sends cross a bridge both ways, between groups of different sizes. */
#include "backend/case.h"

static void send_synchronously(struct buffer data, int to, int value, MPI_Comm bridge)
{
    starpu_mpi_req request;

    buffer_fill(data, value);
    OK(starpu_mpi_issend(data.handle, &request, to, TAG, bridge));
    OK(starpu_mpi_wait(&request, MPI_STATUS_IGNORE));
}

static void expect_value(struct buffer data, int from, int value, MPI_Comm bridge)
{
    OK(starpu_mpi_recv(data.handle, from, TAG, bridge, MPI_STATUS_IGNORE));
    buffer_verify(data, value);
}

int main(void)
{
    const int loner = 2;
    MPI_Comm group, bridge;

    start_mpi(3, MPI_THREAD_SERIALIZED);
    OK(MPI_Comm_split(MPI_COMM_WORLD, rank == loner, rank, &group));
    OK(MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank == loner ? 0 : loner, TAG, &bridge));
    start_starpu_on(group);
    introduce(bridge);

    struct buffer data = buffer_new(LARGE);

    for (int peer = 0; peer < loner; peer++) {
        if (rank == peer) {
            send_synchronously(data, 0, peer, bridge);
            expect_value(data, 0, loner, bridge);
        } else if (rank == loner) {
            expect_value(data, peer, peer, bridge);
            send_synchronously(data, peer, loner, bridge);
        }
    }
    buffer_free(data);
    return finish();
}
