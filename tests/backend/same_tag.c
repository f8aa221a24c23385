/* ranks: 2. Several handles may have one tag, and may be unregistered in any order. */
#include "backend/case.h"

enum {
    HANDLES = 3
};

/* The first and the last are on one communicator. */
static void share_a_tag(const MPI_Comm comms[2], int first_to_go)
{
    struct buffer data[HANDLES];

    for (int i = 0; i < HANDLES; i++) {
        data[i] = buffer_new(64);
        starpu_mpi_data_register_comm(data[i].handle, TAG, 0, comms[i % 2]);
        if (rank == 0)
            buffer_fill(data[i], i);
    }
    for (int step = 0; step < HANDLES; step++) {
        int i = (first_to_go + step) % HANDLES;

        starpu_mpi_get_data_on_node(comms[i % 2], data[i].handle, 1);
        buffer_verify(data[i], i);
        buffer_free(data[i]);
    }
}

int main(void)
{
    MPI_Comm comms[2] = { MPI_COMM_WORLD };

    start(2);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]));
    introduce(comms[1]);
    for (int first_to_go = 0; first_to_go < HANDLES; first_to_go++)
        share_a_tag(comms, first_to_go);
    stop_starpu();
    OK(MPI_Comm_free(&comms[1]));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
