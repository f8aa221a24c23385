/* ranks: 4. Sends of one busy handle on two communicators, with and without callbacks, all arrive.
 */
#include "backend/case.h"

int main(void)
{
    enum {
        SENDS = 5,
        WITH_CALLBACK = 2
    };
    MPI_Comm comms[2] = { MPI_COMM_WORLD };

    start(4);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]));
    introduce(comms[1]);

    struct buffer data = buffer_new(LARGE);

    if (rank == 0) {
        buffer_hold(data, 1);
        for (int send = 0; send < SENDS; send++)
            for (int to = 1; to < ranks; to++)
                OK(starpu_mpi_isend_detached(data.handle, to, send, comms[send % 2],
                                             send == WITH_CALLBACK ? count_callback : NULL, NULL));
        starpu_data_release(data.handle);
    }
    for (int send = SENDS - 1; send >= 0 && rank != 0; send--) {
        buffer_fill(data, 0);
        OK(starpu_mpi_recv(data.handle, 0, send, comms[send % 2], MPI_STATUS_IGNORE));
        buffer_verify(data, 1);
    }
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    EXPECT(callbacks == (rank == 0 ? ranks - 1 : 0), "%d callbacks ran", (int)callbacks);
    buffer_free(data);
    return finish();
}
