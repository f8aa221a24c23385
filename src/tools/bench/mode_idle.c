/* What waiting costs. */
#include "tools/bench/cpu_time.h"
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/traffic.h"

static const char *objection(const struct settings *settings, int variant)
{
    (void)variant;
    return settings->time > 0 ? NULL : "--time must be more than 0";
}

static double run_round(struct trial *trial)
{
    struct traffic traffic = traffic_prepare(trial, 1, sizeof(uint64_t), 0);

    job_start_together();
    traffic_post_receive(&traffic, 0);

    double start = job_now(), before = cpu_time(CLOCK_PROCESS_CPUTIME_ID);

    job_sleep(trial->settings->time);

    double share = (cpu_time(CLOCK_PROCESS_CPUTIME_ID) - before) / (job_now() - start);

    traffic_post_sends(&traffic, 0, 0);
    traffic_wait(&traffic);
    trial->layer->settle();
    traffic_check(&traffic);
    return 100 * job_largest(traffic.incoming_count > 0 ? share : 0);
}

const struct mode idle_mode = {
    .name = "idle",
    .measure = "share of a core that a rank uses while its receive waits",
    .unit = UNIT_PERCENT,
    .variants = (const char *const[]){ "receive", NULL },
    .flags = FLAG(LAYER) | FLAG(PATTERN) | FLAG(ORDER) | FLAG(SEED) | FLAG(TIME),
    .time_help = "the wait",
    .min_ranks = 2,
    .time = 2,
    .repeat = 3,
    .objection = objection,
    .round = run_round,
};
