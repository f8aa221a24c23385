/* The MPI job that the benchmark runs as, and its common time. */
#ifndef RAMIFY_TOOLS_BENCH_JOB_H
#define RAMIFY_TOOLS_BENCH_JOB_H

#include <ramify.h>

struct job {
    int rank, ranks;
    ramify_clock *clock;
};

extern struct job job;

void job_start(void);
void job_stop(void);

/* Global time, in seconds. */
double job_now(void);

void job_sleep(double seconds);

/* Collective, and only while no transfer or task is pending. */
void job_synchronise(void);

/* Collective. Returns the instant at which all ranks are released. */
double job_start_together(void);

/* Collective. */
double job_largest(double value);

#endif
