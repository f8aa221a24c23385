/* ranks: 4. Two groups, each with its own StarPU-MPI, exchange data on the world and a bridge. */
#include "backend/case.h"

enum {
    STOCK_DATA_TAG = 43
};

static bool is_first_group;
static int partner;

/* The receiver has met the communicator only through a receive that is not ready. */
static void early_data(struct buffer data, MPI_Comm group)
{
    struct buffer token = buffer_new(1);

    if (rank == 0) {
        buffer_fill(data, 1);
        OK(starpu_mpi_send(data.handle, 2, TAG, MPI_COMM_WORLD));
        OK(MPI_Send(NULL, 0, MPI_BYTE, 3, TAG, MPI_COMM_WORLD));
    } else if (rank == 3) {
        OK(MPI_Recv(NULL, 0, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        OK(starpu_mpi_send(token.handle, 0, TAG, group));
    } else if (rank == 2) {
        buffer_hold(data, 0);
        post_receive(data.handle, 0, TAG);
        OK(starpu_mpi_recv(token.handle, 1, TAG, group, MPI_STATUS_IGNORE));
        starpu_data_release(data.handle);
        buffer_verify(data, 1);
    }
    buffer_free(token);
}

static void send_across(struct buffer data, MPI_Comm comm, int peer, int value)
{
    if (is_first_group) {
        buffer_fill(data, value);
        OK(starpu_mpi_isend_detached(data.handle, peer, TAG, comm, NULL, NULL));
    } else {
        OK(starpu_mpi_irecv_detached(data.handle, peer, TAG, comm, NULL, NULL));
    }
    OK(starpu_mpi_wait_for_all(comm));
    verify(data.bytes, data.size, value);
}

/* Neither rank leads its group, which is the pair that Open MPI's MPI_Ibarrier() overlooks. */
static void barrier_awaits_a_latecomer(MPI_Comm bridge)
{
    const int latecomer = 1, waiter = 3;
    int has_left;

    for (int look = 0; rank == latecomer && look < 20; look++) {
        nap(10);
        OK(MPI_Iprobe(waiter, TAG, MPI_COMM_WORLD, &has_left, MPI_STATUS_IGNORE));
        EXPECT(!has_left, "rank %d left the barrier before this one came", waiter);
    }
    OK(starpu_mpi_barrier(bridge));
    if (rank == waiter)
        OK(MPI_Send(NULL, 0, MPI_BYTE, latecomer, TAG, MPI_COMM_WORLD));
    if (rank == latecomer)
        OK(MPI_Recv(NULL, 0, MPI_BYTE, waiter, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void own_message_crosses_a_barrier(void)
{
    int sent = rank, received = -1;
    MPI_Request request;

    OK(MPI_Isend(&sent, 1, MPI_INT, partner, STOCK_DATA_TAG, MPI_COMM_WORLD, &request));
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    OK(MPI_Recv(&received, 1, MPI_INT, partner, STOCK_DATA_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT(received == partner, "received %d", received);
}

/* The receivers have no request left, and must still answer the senders' barrier. */
static void barrier_meets_a_plain_one(struct buffer data)
{
    int level;

    OK(MPI_Query_thread(&level));
    if (level != MPI_THREAD_MULTIPLE)
        return;
    if (is_first_group) {
        OK(starpu_mpi_send(data.handle, partner, TAG, MPI_COMM_WORLD));
        nap(50);
        OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    } else {
        receive(data.handle, partner, TAG);
        OK(MPI_Barrier(MPI_COMM_WORLD));
    }
}

/* An argument asks for MPI_THREAD_MULTIPLE. */
int main(int argc, char **argv)
{
    MPI_Comm group, bridge;

    (void)argv;
    start_mpi(4, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED);
    is_first_group = rank < 2;
    partner = rank ^ 2;
    OK(MPI_Comm_split(MPI_COMM_WORLD, is_first_group, rank, &group));
    OK(MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, is_first_group ? 2 : 0, TAG, &bridge));
    start_starpu_on(group);
    introduce(MPI_COMM_WORLD);
    introduce(bridge);

    struct buffer data = buffer_new(LARGE);

    early_data(data, group);
    send_across(data, MPI_COMM_WORLD, partner, 2);
    barrier_awaits_a_latecomer(bridge);
    send_across(data, bridge, rank % 2, 3);
    OK(MPI_Comm_free(&bridge));
    own_message_crosses_a_barrier();
    barrier_meets_a_plain_one(data);
    buffer_free(data);
    return finish();
}
