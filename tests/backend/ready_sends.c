/* ranks: 5. Sends of data that is already ready are gathered, but never across a write. */
#include <pthread.h>

#include "backend/case.h"

enum {
    ROUNDS = 40
};

static pthread_t main_thread;

/* The main thread advances transfers while it waits, but callbacks are not its to run. */
static void check_callback(void *unused)
{
    EXPECT(!pthread_equal(pthread_self(), main_thread), "a callback ran on a waiting thread");
    count_callback(unused);
}

/* With a callback, with a request, and detached. */
static void send_in_three_ways(starpu_data_handle_t handle)
{
    starpu_mpi_req request;

    OK(starpu_mpi_isend_detached(handle, 1, TAG, MPI_COMM_WORLD, check_callback, NULL));
    OK(starpu_mpi_isend(handle, &request, 2, TAG, MPI_COMM_WORLD));
    for (int to = 3; to < ranks; to++)
        post_send(handle, to, TAG);
    OK(starpu_mpi_wait(&request, MPI_STATUS_IGNORE));
}

int main(void)
{
    start(5);
    struct buffer data = buffer_new(LARGE);

    main_thread = pthread_self();
    for (int value = 0; value < ROUNDS; value++) {
        if (rank == 0) {
            buffer_fill(data, value);
            send_in_three_ways(data.handle);
        } else {
            receive(data.handle, 0, TAG);
            buffer_verify(data, value);
        }
    }
    buffer_free(data);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    EXPECT(callbacks == (rank == 0 ? ROUNDS : 0), "%d callbacks ran", callbacks);
    return finish();
}
