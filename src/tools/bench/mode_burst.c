/* Many messages outstanding at once, with their receives posted in the opposite order. */
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/traffic.h"

enum {
    USUAL_MESSAGES = 10000,
    USUAL_VOLUME = 32 << 20
};

static double run_round(struct trial *trial)
{
    size_t fitting = USUAL_VOLUME / trial->size;
    int count = trial_count(trial, fitting < USUAL_MESSAGES ? (int)fitting : USUAL_MESSAGES,
                            trial->peers.most_targets);
    struct traffic traffic = traffic_prepare(trial, count, trial->size, 0);
    double start = job_start_together();

    for (int message = 0; message < count; message++) {
        traffic_post_sends(&traffic, message, 0);
        traffic_post_receive(&traffic, count - 1 - message);
    }
    traffic_wait(&traffic);
    trial->layer->settle();

    double seconds = job_largest(job_now()) - start;

    traffic_check(&traffic);
    return seconds / count / trial->peers.most_targets;
}

const struct mode burst_mode = {
    .name = "burst",
    .measure = "time for each message of a sender, with many outstanding",
    .variants = (const char *const[]){ "detached", NULL },
    .flags = SWEEP_FLAGS | FLAG(PATTERN) | FLAG(COUNT),
    .count_help = "messages on each link",
    .min_ranks = 2,
    .sizes = "16:4K",
    .repeat = 5,
    .round = run_round,
};
