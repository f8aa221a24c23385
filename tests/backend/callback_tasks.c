/* ranks: 2. Waiting for all, and shutting down, also await the tasks that callbacks submit. */
#include "backend/case.h"

static atomic_int tasks_run;

static void work(void *buffers[], void *unused)
{
    (void)buffers, (void)unused;
    nap(100);
    tasks_run++;
}

static struct starpu_codelet codelet = { .cpu_funcs = { work } };

static void submit_task(void *unused)
{
    (void)unused;
    OK(starpu_task_insert(&codelet, 0));
}

/* The nap has the receiver waiting before its callback runs. */
static void transfer(struct buffer data)
{
    if (rank == 0) {
        nap(50);
        OK(starpu_mpi_isend_detached(data.handle, 1, TAG, MPI_COMM_WORLD, submit_task, NULL));
    } else {
        OK(starpu_mpi_irecv_detached(data.handle, 0, TAG, MPI_COMM_WORLD, submit_task, NULL));
    }
}

int main(void)
{
    start_mpi(2, MPI_THREAD_SERIALIZED);
    OK(starpu_init(NULL));
    OK(starpu_mpi_init(NULL, NULL, 0));

    struct buffer data = buffer_new(LARGE);

    transfer(data);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    EXPECT(tasks_run == 1, "the task outlived starpu_mpi_wait_for_all");
    transfer(data);
    OK(starpu_mpi_shutdown());
    EXPECT(tasks_run == 2, "the task outlived starpu_mpi_shutdown");
    buffer_free(data);
    starpu_shutdown();
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
