/* With perfect overlap, both together take as long as the longer; with none, as their sum. */
#include "tools/bench/cpu_time.h"
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/traffic.h"

enum {
    TRANSFER,
    COMPUTE,
    BOTH
};

/* Counted in this thread's own time, so that a progress thread on its core delays it. */
static void compute(double seconds)
{
    double end = cpu_time(CLOCK_THREAD_CPUTIME_ID) + seconds;

    while (cpu_time(CLOCK_THREAD_CPUTIME_ID) < end)
        continue;
}

static double run_round(struct trial *trial)
{
    struct traffic traffic =
        traffic_prepare(trial, trial->variant == COMPUTE ? 0 : 1, trial->size, 0);
    double start = job_start_together();

    traffic_post(&traffic);
    if (trial->variant != TRANSFER)
        compute(trial->settings->time);
    traffic_wait(&traffic);

    double end = job_now();

    trial->layer->settle();
    end = job_largest(end);
    traffic_check(&traffic);
    return end - start;
}

const struct mode overlap_mode = {
    .name = "overlap",
    .measure = "time for a transfer, a computation, and both at once",
    .variants =
        (const char *const[]){
            [TRANSFER] = "transfer", [COMPUTE] = "compute", [BOTH] = "both", NULL },
    .flags = SWEEP_FLAGS | FLAG(PATTERN) | FLAG(TIME),
    .time_help = "the computation on each rank",
    .min_ranks = 2,
    .sizes = "16K:16M",
    .time = 1e-3,
    .repeat = 9,
    .round = run_round,
};
