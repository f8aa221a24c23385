/* On 1 rank, which starts other processes. `system COMMAND`: a child. `spawn PROGRAM` and
 * `multiple PROGRAM`: copies of this program, which share StarPU-MPI with it. */
#include "launcher/transfer.h"

static char *worker_arguments[] = { "worker", "two words", NULL };

static MPI_Comm spawn(const char *how, char *program)
{
    MPI_Comm bridge;

    if (strcmp(how, "spawn") == 0)
        OK(MPI_Comm_spawn(program, worker_arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &bridge,
                          MPI_ERRCODES_IGNORE));
    else
        OK(MPI_Comm_spawn_multiple(2, (char *[]){ program, program },
                                   (char **[]){ worker_arguments, worker_arguments },
                                   (int[]){ 1, 1 }, (MPI_Info[]){ MPI_INFO_NULL, MPI_INFO_NULL }, 0,
                                   MPI_COMM_WORLD, &bridge, MPI_ERRCODES_IGNORE));
    return bridge;
}

int main(int argc, char **argv)
{
    MPI_Comm bridge, all;

    start_mpi(ANY_RANKS, MPI_THREAD_SERIALIZED);
    EXPECT(argc == 3, "%d arguments, not 2", argc - 1);
    if (strcmp(argv[1], "system") == 0) {
        OK(system(argv[2])); /* NOLINT(cert-env33-c) */
        return MPI_Finalize();
    }
    OK(MPI_Comm_get_parent(&bridge));

    bool is_worker = bridge != MPI_COMM_NULL;

    if (is_worker)
        EXPECT(strcmp(argv[2], worker_arguments[1]) == 0, "the argument is '%s'", argv[2]);
    else
        bridge = spawn(argv[1], argv[2]);
    OK(MPI_Intercomm_merge(bridge, is_worker, &all));
    start_starpu_on(all);
    transfer_on(all);
    stop_starpu();
    OK(MPI_Comm_free(&all));
    OK(MPI_Comm_disconnect(&bridge));
    return MPI_Finalize();
}
