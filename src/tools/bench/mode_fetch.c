/* All the other ranks fetch a handle from the first of the line-up, which does not know of them. */
#include <dlfcn.h>

#include <ramify_starpu.h>

#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/payload.h"
#include "tools/bench/ramify_check.h"

enum {
    TAG = 7
};

typedef ramify_status fetch_function(MPI_Comm comm, ramify_starpu_need needs[], size_t count);

static fetch_function *fetch;

static const char *objection(const struct settings *settings, int variant)
{
    (void)variant;
    return settings->layer != LAYER_STARPU ? "only --layer starpu can fetch" : NULL;
}

/* This program is linked with the stock backend, and the loader gives it Ramify's. */
static void configure(int variant)
{
    (void)variant;
    fetch = (fetch_function *)dlsym(RTLD_DEFAULT, "ramify_starpu_fetch");
    if (fetch == NULL)
        log_fatal("the backend that is loaded has no ramify_starpu_fetch()");
}

static double run_round(struct trial *trial)
{
    struct buffer *buffer = trial_buffers(trial, 1, trial->size);
    ramify_starpu_need need = { .owner = trial->line[0], .tag = TAG, .handle = buffer->state };
    bool owns = job.rank == need.owner;

    if (owns)
        payload_fill(buffer->bytes, buffer->size, trial->seed);
    else
        payload_spoil(buffer->bytes, buffer->size, trial->seed);
    if (owns && trial->rounds == 1)
        starpu_mpi_data_register(need.handle, TAG, need.owner);

    double start = job_start_together();

    CHECK_RAMIFY(fetch(MPI_COMM_WORLD, &need, owns ? 0 : 1));
    trial->layer->wait(buffer);

    double end = owns ? start : job_now();

    trial->layer->settle();
    end = job_largest(end);
    payload_check(buffer->bytes, buffer->size, trial->seed);
    return end - start;
}

const struct mode fetch_mode = {
    .name = "fetch",
    .measure = "time until the last rank has fetched one handle",
    .variants = (const char *const[]){ "handle", NULL },
    .flags = SWEEP_FLAGS,
    .min_ranks = 2,
    .lacks_stock = true,
    .sizes = "64:4M",
    .repeat = 5,
    .objection = objection,
    .configure = configure,
    .round = run_round,
};
