/* values [old | forgets]: rank 0 sends real bytes to all others, which check them. It sends each
 * value to one rank at a time, and later ranks join. `old` starts through the deprecated call, and
 * `forgets` leaves the shutdown out. */
#include <string.h>

#include <starpu_mpi.h>

#include "support/expect.h"
#include "support/pattern.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
    LENGTH = 4 << 20,
    ROUNDS = 3,
};

/* A name that the backend uses too. */
int backend;

static void pass_value(starpu_data_handle_t handle, unsigned char *bytes, int round)
{
    starpu_mpi_req request;
    int is_complete = 0;

    if (rank > 0) {
        OK(starpu_mpi_irecv(handle, &request, 0, round, MPI_COMM_WORLD));
        while (round == 1 && !is_complete) {
            starpu_sleep(1e-3F);
            OK(starpu_mpi_test(&request, &is_complete, MPI_STATUS_IGNORE));
        }
        if (!is_complete)
            OK(starpu_mpi_wait(&request, MPI_STATUS_IGNORE));
        EXPECT(first_difference(bytes, LENGTH, round) == LENGTH, "round %d has wrong bytes", round);
        return;
    }
    fill(bytes, LENGTH, round);
    for (int peer = 1; peer < ranks; peer++) {
        OK(starpu_mpi_isend_detached(handle, peer, round, MPI_COMM_WORLD, NULL, NULL));
        starpu_sleep(1e-4F * (float)round);
    }
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    unsigned char *bytes = allocate(LENGTH);
    starpu_data_handle_t handle;

    OK(starpu_init(NULL));
    OK(strcmp(mode, "old") == 0 ? starpu_mpi_initialize() : starpu_mpi_init(&argc, &argv, 1));
    OK(starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank));
    OK(starpu_mpi_comm_size(MPI_COMM_WORLD, &ranks));
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)bytes, LENGTH, 1);

    /* No rank may leave a barrier before the last has come. */
    starpu_sleep(rank == ranks - 1 ? 0.5F : 0);
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    EXPECT(starpu_timing_now() > 5e5, "the barrier ended early");

    for (int round = 0; round < ROUNDS; round++)
        pass_value(handle, bytes, round);
    starpu_data_unregister(handle);
    free(bytes);
    if (strcmp(mode, "forgets") == 0)
        return EXIT_SUCCESS;
    OK(starpu_mpi_shutdown());
    starpu_shutdown();
    printf("rank %d has all values\n", rank);
    return EXIT_SUCCESS;
}
