/* The first rank of the line-up sends to all the others. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/payload.h"
#include "util/log.h"

enum {
    TAG = 7
};

/* Long enough for progress threads to have backed off, as they have between a program's tasks. */
static const double quiet_time = 20e-3;

/* The values of RAMIFY_TREE, and then MPI_Bcast. */
static const char *const variants[] = {
    "auto", "flat", "chain", "binary", "binomial", "circulant", "mpi", NULL,
};

static bool is(int variant, const char *name)
{
    return strcmp(variants[variant], name) == 0;
}

static const char *objection(const struct settings *settings, int variant)
{
    if (settings->layer == LAYER_ENGINE && (settings->given & FLAG(READY)))
        return "--ready needs --layer starpu or stock";
    if (settings->is_compared) /* each tree, with what stock does in its place */
        return NULL;
    if (settings->layer == LAYER_STOCK && !is(variant, "flat") && !is(variant, "mpi"))
        return "the stock backend has no tree but flat";
    return NULL;
}

static void configure(int variant)
{
    if (!is(variant, "mpi") && setenv("RAMIFY_TREE", variants[variant], 1) != 0)
        log_fatal("out of memory: cannot set RAMIFY_TREE");
}

static double start_when_quiet(const struct trial *trial)
{
    job_start_together();
    if (job.rank != trial->line[0])
        return -INFINITY;
    job_sleep(quiet_time);
    return job_now();
}

static double time_layer(const struct trial *trial, struct buffer *buffer)
{
    double start = start_when_quiet(trial);

    buffer->timed = true;
    buffer->arrived = -INFINITY;
    if (job.rank == trial->line[0])
        trial->layer->post_multicast(buffer, trial->line + 1, job.ranks - 1, TAG,
                                     trial->settings->given & FLAG(READY));
    else
        trial->layer->post_receive(buffer, trial->line[0], TAG);
    trial->layer->wait(buffer);
    trial->layer->settle();
    start = job_largest(start);
    return job_largest(buffer->arrived) - start;
}

static double time_mpi(const struct trial *trial, struct buffer *buffer)
{
    MPI_Comm comm;
    int place = place_of(job.rank, trial->line);

    CHECK_MPI(MPI_Comm_split(MPI_COMM_WORLD, 0, place, &comm));
    /* The first broadcast on a communicator may have to set it up. */
    CHECK_MPI(MPI_Bcast(&(char){ 0 }, 1, MPI_BYTE, 0, comm));

    double start = start_when_quiet(trial);

    CHECK_MPI(MPI_Bcast(buffer->bytes, (int)buffer->size, MPI_BYTE, 0, comm));

    double end = job_largest(place > 0 ? job_now() : -INFINITY);

    CHECK_MPI(MPI_Comm_free(&comm));
    return end - job_largest(start);
}

static double run_round(struct trial *trial)
{
    struct buffer *buffer = trial_buffers(trial, 1, trial->size);

    if (job.rank == trial->line[0])
        payload_fill(buffer->bytes, buffer->size, trial->seed);
    else
        payload_spoil(buffer->bytes, buffer->size, trial->seed);

    double seconds =
        is(trial->variant, "mpi") ? time_mpi(trial, buffer) : time_layer(trial, buffer);

    payload_check(buffer->bytes, buffer->size, trial->seed);
    return seconds;
}

const struct mode multicast_mode = {
    .name = "multicast",
    .measure = "time until the last recipient has the data",
    .variants = variants,
    .flags = SWEEP_FLAGS | FLAG(READY),
    .min_ranks = 2,
    .compares_first_variant = true,
    .sizes = "64:4M",
    .repeat = 5,
    .objection = objection,
    .configure = configure,
    .round = run_round,
};
