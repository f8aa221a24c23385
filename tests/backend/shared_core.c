/* ranks: 3. Starts StarPU-MPI twice. With "apart" it starts StarPU by itself first, as programs do
 * that call starpu_mpi_init(), and StarPU then reserves no core. */
#include "backend/case.h"

int main(int argc, char **argv)
{
    bool is_apart = argc > 1 && strcmp(argv[1], "apart") == 0;

    start_mpi(3, MPI_THREAD_MULTIPLE);
    for (int run = 0; run < 2; run++) {
        if (is_apart) {
            OK(starpu_init(NULL));
            OK(starpu_mpi_init(NULL, NULL, 0));
        } else {
            OK(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL));
        }
        OK(starpu_mpi_shutdown());
        if (is_apart)
            starpu_shutdown();
    }
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
