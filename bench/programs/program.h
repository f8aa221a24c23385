/* What the benchmark programs share. They use only StarPU-MPI's public interface, so one binary
 * runs on either backend. Each prints one figure, in seconds, and fails on a wrong result. */
#ifndef RAMIFY_BENCH_PROGRAM_H
#define RAMIFY_BENCH_PROGRAM_H

#include <limits.h>
#include <time.h>

#include <starpu_mpi.h>

#include "support/expect.h"

static inline int positive(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);

    EXPECT(*end == '\0' && number > 0 && number <= INT_MAX, "'%s' is no positive number", text);
    return (int)number;
}

/* Emulated hosts share one kernel, and so one clock. */
static inline double now(void)
{
    struct timespec time;

    OK(clock_gettime(CLOCK_MONOTONIC, &time));
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Tiles are dealt cyclically to the squarest grid of ranks. */
static inline int owner_of(int row, int column)
{
    int rows = 1;

    for (int divisor = 2; divisor * divisor <= ranks; divisor++)
        if (ranks % divisor == 0)
            rows = divisor;
    return row % rows * (ranks / rows) + column % (ranks / rows);
}

static inline void start(void)
{
    start_mpi(ANY_RANKS, MPI_THREAD_MULTIPLE);
    OK(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL));
}

static inline int finish(double seconds)
{
    OK(starpu_mpi_shutdown());
    OK(MPI_Finalize());
    if (rank == 0)
        printf("seconds: %.9f\n", seconds);
    return EXIT_SUCCESS;
}

#endif
