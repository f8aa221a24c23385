/* ranks: 1. Prints the processors on which the progress thread may run. */
#include <sched.h>

#include "backend/case.h"

static void report(void *unused)
{
    cpu_set_t set;

    (void)unused;
    OK(sched_getaffinity(0, sizeof(set), &set));
    printf("processors:");
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &set))
            printf(" %d", cpu);
    printf("\n");
}

int main(void)
{
    start(1);

    struct buffer from = buffer_new(1), to = buffer_new(1);

    post_send(from.handle, 0, TAG);
    OK(starpu_mpi_irecv_detached(to.handle, 0, TAG, MPI_COMM_WORLD, report, NULL));
    buffer_free(from);
    buffer_free(to);
    return finish();
}
