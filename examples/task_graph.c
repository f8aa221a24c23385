/*
 * A plain StarPU-MPI program, which knows nothing of Ramify. At each step, a task on rank 0 updates
 * a vector, and a task on every rank adds it up.
 *
 *   mpicc task_graph.c -o task_graph $(pkg-config --cflags --libs starpumpi-1.3)
 *   mpirun -np 8 ./task_graph
 *   mpirun -np 8 ramify run ./task_graph
 */
#include <stdio.h>
#include <stdlib.h>

#include <starpu_mpi.h>

enum {
    LENGTH = 1 << 19,
    STEPS = 8
};

static void update(void *buffers[], void *unused)
{
    double *vector = (double *)STARPU_VECTOR_GET_PTR(buffers[0]);

    (void)unused;
    for (int i = 0; i < LENGTH; i++)
        vector[i] += i;
}

static void add_up(void *buffers[], void *unused)
{
    const double *vector = (const double *)STARPU_VECTOR_GET_PTR(buffers[0]);
    double *sum = (double *)STARPU_VARIABLE_GET_PTR(buffers[1]);

    (void)unused;
    for (int i = 0; i < LENGTH; i++)
        *sum += vector[i];
}

static struct starpu_codelet updater = { .cpu_funcs = { update },
                                         .nbuffers = 1,
                                         .modes = { STARPU_RW } };
static struct starpu_codelet adder = { .cpu_funcs = { add_up },
                                       .nbuffers = 2,
                                       .modes = { STARPU_R, STARPU_RW } };

int main(int argc, char **argv)
{
    static double values[LENGTH];
    starpu_data_handle_t vector;
    double sum = 0;
    int rank, ranks;

    STARPU_CHECK_RETURN_VALUE(starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, NULL),
                              "starpu_mpi_init_conf");
    starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank);
    starpu_mpi_comm_size(MPI_COMM_WORLD, &ranks);

    starpu_data_handle_t sums[ranks];

    starpu_vector_data_register(&vector, rank == 0 ? STARPU_MAIN_RAM : -1,
                                rank == 0 ? (uintptr_t)values : 0, LENGTH, sizeof(double));
    starpu_mpi_data_register(vector, ranks, 0);
    for (int owner = 0; owner < ranks; owner++) {
        starpu_variable_data_register(&sums[owner], rank == owner ? STARPU_MAIN_RAM : -1,
                                      rank == owner ? (uintptr_t)&sum : 0, sizeof(sum));
        starpu_mpi_data_register(sums[owner], owner, owner);
    }

    /* Sends that are submitted before their data is ready become one multicast. Submission usually
     * runs far ahead of the tasks; with tasks this short, pausing the workers makes sure of it. */
    starpu_pause();
    for (int step = 0; step < STEPS; step++) {
        starpu_mpi_task_insert(MPI_COMM_WORLD, &updater, STARPU_RW, vector, 0);
        for (int owner = 0; owner < ranks; owner++)
            starpu_mpi_task_insert(MPI_COMM_WORLD, &adder, STARPU_R, vector, STARPU_RW, sums[owner],
                                   0);
    }
    starpu_resume();

    for (int owner = 0; owner < ranks; owner++)
        starpu_data_unregister(sums[owner]);
    starpu_data_unregister(vector);
    starpu_mpi_shutdown();

    double expected = LENGTH * (LENGTH - 1.0) / 2 * STEPS * (STEPS + 1) / 2;

    printf("rank %d: the sum is %s\n", rank, sum == expected ? "right" : "WRONG");
    return sum == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
