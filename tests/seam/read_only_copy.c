/* ranks: 4. A bag of sends of a copy that StarPU has yet to make carries the original's value. */
#include "backend/case.h"

#if !SINCE_1_4 /* so that the linter can read this file with any StarPU */
int starpu_data_dup_ro(starpu_data_handle_t *copy, starpu_data_handle_t handle);
#endif

int main(void)
{
    start(4);

    struct buffer buffer = buffer_new(LARGE);

    if (rank == 0) {
        starpu_data_handle_t copy;

        for (int peer = 1; peer < ranks; peer++)
            await(peer);
        buffer_hold(buffer, 1);
        OK(starpu_data_dup_ro(&copy, buffer.handle));
        for (int peer = 1; peer < ranks; peer++)
            OK(starpu_mpi_isend_detached_prio(copy, peer, TAG, peer, MPI_COMM_WORLD, NULL, NULL));
        starpu_data_release(buffer.handle);
        OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
        starpu_data_unregister(copy);
    } else {
        post_receive(buffer.handle, 0, TAG);
        notify(0);
    }
    buffer_verify(buffer, 1);
    buffer_free(buffer);
    return finish();
}
