/* ranks: 2. Tests, statuses, synchronous sends and barriers behave as StarPU-MPI documents. */
#include "backend/case.h"

static void expect_incomplete(starpu_mpi_req *request)
{
    int completed;

    nap(50);
    OK(starpu_mpi_test(request, &completed, MPI_STATUS_IGNORE));
    EXPECT(!completed && *request != NULL, "a request completed without its peer");
}

static void receive_across_a_barrier(struct buffer data)
{
    starpu_mpi_req request;
    MPI_Status status;
    int count;

    if (rank == 1) {
        OK(starpu_mpi_irecv(data.handle, &request, 0, TAG, MPI_COMM_WORLD));
        expect_incomplete(&request);
    }
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    if (rank == 0) {
        buffer_fill(data, 1);
        OK(starpu_mpi_send(data.handle, 1, TAG, MPI_COMM_WORLD));
        return;
    }
    OK(starpu_mpi_wait(&request, &status));
    OK(MPI_Get_count(&status, MPI_BYTE, &count));
    EXPECT(request == NULL, "the wait left its request set");
    EXPECT(status.MPI_SOURCE == 0 && status.MPI_TAG == TAG && count == (int)data.size,
           "the status has source %d, tag %d and count %d", status.MPI_SOURCE, status.MPI_TAG,
           count);
    buffer_verify(data, 1);
}

static void synchronous_send(struct buffer data)
{
    starpu_mpi_req request;

    if (rank == 1) {
        await(0);
        receive(data.handle, 0, TAG);
        buffer_verify(data, 2);
        return;
    }
    buffer_fill(data, 2);
    OK(starpu_mpi_issend(data.handle, &request, 1, TAG, MPI_COMM_WORLD));
    expect_incomplete(&request);
    notify(1);
    for (int completed = 0; !completed; nap(1))
        OK(starpu_mpi_test(&request, &completed, MPI_STATUS_IGNORE));
}

int main(void)
{
    static const size_t sizes[] = { 0, 1, LARGE };

    start(2);
    for (int i = 0; i < COUNT(sizes); i++) {
        struct buffer data = buffer_new(sizes[i]);

        receive_across_a_barrier(data);
        synchronous_send(data);
        buffer_free(data);
    }
    return finish();
}
