/* The clock that never steps. Unlike MPI_Wtime(), any thread may read it at any time. */
#ifndef RAMIFY_UTIL_MONOTONIC_H
#define RAMIFY_UTIL_MONOTONIC_H

#include <stdint.h>
#include <time.h>

enum {
    MICROSECOND = 1000,
    SECOND = 1000 * 1000 * MICROSECOND,
};

static inline int64_t monotonic_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

static inline struct timespec monotonic_deadline(int64_t nanoseconds)
{
    return (struct timespec){ .tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND };
}

#endif
