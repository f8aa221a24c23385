/* Processor time that has been used, in seconds. */
#ifndef RAMIFY_TOOLS_BENCH_CPU_TIME_H
#define RAMIFY_TOOLS_BENCH_CPU_TIME_H

#include <time.h>

/* For CLOCK_THREAD_CPUTIME_ID or CLOCK_PROCESS_CPUTIME_ID. */
static inline double cpu_time(clockid_t user)
{
    struct timespec time;

    clock_gettime(user, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#endif
