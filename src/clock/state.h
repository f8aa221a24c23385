/* The clock behind ramify/clock.h. */
#ifndef RAMIFY_CLOCK_STATE_H
#define RAMIFY_CLOCK_STATE_H

#include <stdbool.h>

#include <ramify/clock.h>

#include "clock/fit.h"

struct ramify_clock {
    MPI_Comm comm;
    int rank, ranks;
    ramify_time_source source;
    void *argument;
    struct fit first; /* against the parent, at creation; rank 0's is against global time */
    struct fit *fits; /* of each rank, against global time */
    bool knows_skew;
    double lead; /* how far ahead this rank wants the next barrier's instant */
};

static inline double clock_local_time(const ramify_clock *clock)
{
    return clock->source(clock->argument);
}

static inline double clock_to_global(const ramify_clock *clock, double local)
{
    return fit_to_reference(clock->fits[clock->rank], local);
}

/* The collective steps, for arguments that have been checked. */
void clock_measure_first(ramify_clock *clock);
void clock_measure_again(ramify_clock *clock);
void clock_release_together(ramify_clock *clock, double *instant, double *slack);

#endif
