/* The synchronised clocks, on which the other modes' figures rest. */
#include <math.h>

#include "tools/bench/job.h"
#include "tools/bench/mode.h"

enum {
    DURATION,
    OFFSET,
    UNCERTAINTY,
    DRIFT,
    RELEASE
};

static double time_synchronisation(void)
{
    job_start_together();

    double start = ramify_clock_local_time(job.clock);

    job_synchronise();
    return ramify_clock_local_time(job.clock) - start;
}

static ramify_clock_estimate fresh_estimate(void)
{
    ramify_clock_estimate estimate;

    job_synchronise();
    ramify_clock_get_estimate(job.clock, job.rank, &estimate);
    return estimate;
}

/* How far a new synchronisation moves the present, some time after the last. */
static double correction_after(double seconds)
{
    job_synchronise();
    job_sleep(seconds);

    double local = ramify_clock_local_time(job.clock);
    double predicted = ramify_clock_local_to_global(job.clock, local);

    job_synchronise();
    return fabs(ramify_clock_local_to_global(job.clock, local) - predicted);
}

static double delay_of_release(void)
{
    double instant = job_start_together();

    return job_now() - instant;
}

static double run_round(struct trial *trial)
{
    switch (trial->variant) {
    case DURATION:
        return job_largest(time_synchronisation());
    case OFFSET:
        return job_largest(fabs(fresh_estimate().offset));
    case UNCERTAINTY:
        return job_largest(fresh_estimate().offset_uncertainty);
    case DRIFT:
        return job_largest(correction_after(trial->settings->time));
    default:
        return job_largest(delay_of_release());
    }
}

static const char *const variants[] = {
    [DURATION] = "duration", [OFFSET] = "offset",   [UNCERTAINTY] = "uncertainty",
    [DRIFT] = "drift",       [RELEASE] = "release", NULL,
};

const struct mode clocks_mode = {
    .name = "clocks",
    .measure = "cost and precision of the clocks, on the worst rank",
    .variants = variants,
    .flags = FLAG(TIME),
    .time_help = "how long the clocks are left to drift",
    .min_ranks = 1,
    .time = 0.1,
    .repeat = 9,
    .round = run_round,
};
