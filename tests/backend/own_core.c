/* ranks: 2. Data passes between progress threads that are given a core each. Each rank prints on
 * how many processors its thread may run, and whether it spins or naps while a receive waits. */
#include <sched.h>
#include <sys/resource.h>

#include "backend/case.h"

enum {
    WAITS = 9,
    WAIT_MILLISECONDS = 100,
    FEW_SLEEPS = 10, /* for locks; a thread that naps does so over a hundred times in a wait */
};

static atomic_long sleeps;
static atomic_int processors;

static void observe_thread(void *unused)
{
    struct rusage usage;
    cpu_set_t set;

    (void)unused;
    OK(getrusage(RUSAGE_THREAD, &usage));
    OK(sched_getaffinity(0, sizeof(set), &set));
    sleeps = usage.ru_nvcsw;
    processors = CPU_COUNT(&set);
    callbacks++;
}

/* Collective: how often the progress thread has slept by the end of one more exchange. */
static long exchange(int value, unsigned delay)
{
    struct buffer out = buffer_new(LARGE), in = buffer_new(LARGE);
    int earlier = callbacks;

    buffer_fill(out, 2 * value + rank);
    OK(starpu_mpi_irecv_detached(in.handle, !rank, TAG, MPI_COMM_WORLD, observe_thread, NULL));
    nap(delay);
    post_send(out.handle, !rank, TAG);
    while (callbacks == earlier)
        nap(1);
    buffer_verify(in, 2 * value + !rank);
    buffer_free(out);
    buffer_free(in);
    return sleeps;
}

int main(void)
{
    int sleepless = 0;

    start_mpi(2, MPI_THREAD_MULTIPLE);
    /* Two cores must do, so each rank's worker dozes on the other rank's. */
    OK(setenv("STARPU_MPI_THREAD_CPUID", rank == 0 ? "0" : "1", 1));
    OK(setenv("STARPU_WORKERS_CPUID", rank == 0 ? "1" : "0", 1));
    start_starpu();

    long before = exchange(0, 0);

    for (int wait = 1; wait <= WAITS; wait++) {
        long after = exchange(wait, WAIT_MILLISECONDS);

        sleepless += after - before <= FEW_SLEEPS;
        before = after;
    }
    printf("rank %d: %s on %d\n", rank, sleepless > WAITS / 2 ? "spins" : "naps", (int)processors);
    return finish();
}
