/* An urgent message, on a link that is busy with bulk or empty. */
#include <math.h>
#include <stdlib.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/traffic.h"
#include "util/memory.h"

enum {
    ALONE,
    BEHIND
};

enum {
    BULK_SIZE = 4 << 20,
    USUAL_BULK_MESSAGES = 8,
    URGENT = 100
};

static double slowest_delivery(const struct traffic *urgent, double sent)
{
    double *starts = allocate_zeroed((size_t)job.ranks, sizeof(*starts)), seconds = -INFINITY;
    int source = urgent->trial->peers.source;

    CHECK_MPI(MPI_Allgather(&sent, 1, MPI_DOUBLE, starts, 1, MPI_DOUBLE, MPI_COMM_WORLD));
    if (source != NOBODY)
        seconds = urgent->incoming->arrived - starts[source];
    free(starts);
    return job_largest(seconds);
}

static double run_round(struct trial *trial)
{
    int count = trial->variant == BEHIND
                    ? trial_count(trial, USUAL_BULK_MESSAGES, trial->peers.most_targets)
                    : 0;
    struct traffic bulk = traffic_prepare(trial, count, BULK_SIZE, 0);
    struct traffic urgent = traffic_prepare(trial, 1, trial->size, count);

    if (urgent.incoming_count > 0)
        urgent.incoming->timed = true;
    job_start_together();
    traffic_post(&bulk);
    traffic_post_receive(&urgent, 0);
    job_sleep(trial->settings->time);

    double sent = job_now();

    traffic_post_sends(&urgent, 0, URGENT);
    traffic_wait(&bulk);
    traffic_wait(&urgent);
    trial->layer->settle();

    double seconds = slowest_delivery(&urgent, sent);

    traffic_check(&bulk);
    traffic_check(&urgent);
    return seconds;
}

const struct mode priority_mode = {
    .name = "priority",
    .measure = "time for an urgent message, alone and behind bulk",
    .variants = (const char *const[]){ [ALONE] = "alone", [BEHIND] = "behind", NULL },
    .flags = SWEEP_FLAGS | FLAG(PATTERN) | FLAG(COUNT) | FLAG(TIME),
    .count_help = "bulk messages of 4MiB on each link",
    .time_help = "the bulk's head start",
    .min_ranks = 2,
    .sizes = "64K",
    .time = 1e-3,
    .repeat = 5,
    .round = run_round,
};
