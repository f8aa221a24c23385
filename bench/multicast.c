/*
 * multicast BYTES: print the seconds until every rank has data that became ready on rank 0 after
 * its sends were posted. It uses only StarPU-MPI's public interface, so it runs on any backend.
 */
#include <sched.h>
#include <time.h>

#include "backend/case.h"

enum {
    WARM_UP = 1,
    ROUNDS = 5
};

/* With many ranks to a core, a poller that only yields starves the others. */
int sched_yield(void)
{
    return usleep(200);
}

/* Emulated hosts share one kernel, and so one clock. */
static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void stamp(void *time)
{
    *(double *)time = now();
}

static double time_round(struct buffer data, int value)
{
    double start_and_end[2] = { 0, 0 };

    if (rank == 0)
        buffer_fill(data, value);
    else
        OK(starpu_mpi_irecv_detached(data.handle, 0, TAG, MPI_COMM_WORLD, stamp,
                                     &start_and_end[1]));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank == 0) {
        nap(20);
        stamp(&start_and_end[0]);
        multicast(data.handle, TAG, MPI_COMM_WORLD);
    }
    settle(data.handle);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    OK(MPI_Allreduce(MPI_IN_PLACE, start_and_end, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    buffer_verify(data, value);
    return start_and_end[1] - start_and_end[0];
}

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    double seconds[WARM_UP + ROUNDS];

    EXPECT(argc == 2, "usage: multicast BYTES");
    start(ANY_RANKS);

    struct buffer data = buffer_new(strtoull(argv[1], NULL, 10));

    for (int round = 0; round < COUNT(seconds); round++)
        seconds[round] = time_round(data, round);
    qsort(seconds + WARM_UP, ROUNDS, sizeof(*seconds), by_value);
    if (rank == 0)
        printf("%.4f\n", seconds[WARM_UP + ROUNDS / 2]);
    buffer_free(data);
    return finish();
}
