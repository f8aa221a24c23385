/* Prints the thread levels that the program is told. The argument says who starts MPI: `init`,
 * `starpu`, or MPI_Init_thread() with a level from 0 to 3. */
#include "launcher/transfer.h"

int main(int argc, char **argv)
{
    static const int levels[] = { MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                  MPI_THREAD_MULTIPLE };
    bool by_starpu = strcmp(argv[1], "starpu") == 0;
    int provided = -1, queried, profiled;
    int (*volatile early_query)(int *provided) = MPI_Query_thread;

    if (strcmp(argv[1], "init") == 0)
        OK(MPI_Init(&argc, &argv));
    else if (!by_starpu)
        OK(MPI_Init_thread(&argc, &argv, levels[argv[1][0] - '0'], &provided));
    OK(starpu_mpi_init_conf(&argc, &argv, by_starpu, MPI_COMM_WORLD, NULL));
    OK(MPI_Query_thread(&queried));
    OK(PMPI_Query_thread(&profiled));
    printf("told %d %d %d\n", provided, queried, profiled);
    OK(early_query(&queried));
    printf("early pointer %d\n", queried);
    transfer_on(MPI_COMM_WORLD);
    OK(starpu_mpi_shutdown());
    return by_starpu ? EXIT_SUCCESS : MPI_Finalize();
}
