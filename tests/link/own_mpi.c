/* Starts MPI itself, and asks for less than trees need. */
#include <stdlib.h>

#include <starpu_mpi.h>

int main(int argc, char **argv)
{
    int granted;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &granted);
    if (starpu_mpi_init_conf(&argc, &argv, 0, MPI_COMM_WORLD, NULL) != 0)
        return EXIT_FAILURE;
    starpu_mpi_shutdown();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
