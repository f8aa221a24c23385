/* On 2 ranks: a destructor of MPI_COMM_SELF uses MPI and StarPU-MPI, and shuts that down. It is set
 * `before` or `after` StarPU-MPI starts. With `uneven`, rank 0 calls it itself instead. With
 * `inside`, StarPU-MPI only starts there, and is left running. With `failing`, it leaves
 * StarPU-MPI running and returns an error. With `pointer`, the address of MPI_Finalize() is taken
 * before MPI starts. */
#include "launcher/transfer.h"

enum {
    ROUNDS = 200
};

static bool starts_inside, fails, has_run;

static int clean_up(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)value, (void)unused;
    if (starts_inside)
        start_starpu();
    for (int round = 0; round < ROUNDS; round++) { /* while the progress thread polls */
        int sum = round;

        OK(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
        EXPECT(sum == ranks * round, "the sum is %d in round %d", sum, round);
    }
    transfer_on(MPI_COMM_WORLD);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    if (!starts_inside && !fails)
        stop_starpu();
    has_run = true;
    return fails ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static void hook(void)
{
    int key;

    OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL));
    OK(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    OK(MPI_Comm_free_keyval(&key));
}

int main(int argc, char **argv)
{
    int (*volatile early_finalize)(void) = MPI_Finalize;

    (void)argc;
    start_mpi(2, MPI_THREAD_MULTIPLE);

    bool hooks_late = strcmp(argv[1], "after") == 0;
    bool calls_it = strcmp(argv[1], "uneven") == 0 && rank == 0;

    starts_inside = strcmp(argv[1], "inside") == 0;
    fails = strcmp(argv[1], "failing") == 0;
    if (!hooks_late && !calls_it)
        hook();
    if (!starts_inside)
        start_starpu();
    if (hooks_late)
        hook();
    if (calls_it)
        OK(clean_up(MPI_COMM_SELF, MPI_KEYVAL_INVALID, NULL, NULL));
    OK(strcmp(argv[1], "pointer") == 0 ? early_finalize() : MPI_Finalize());
    EXPECT(has_run, "the destructor has not run");
    return EXIT_SUCCESS;
}
