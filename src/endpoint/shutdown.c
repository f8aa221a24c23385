#include "endpoint/shutdown.h"

#include <stdlib.h>

#include "endpoint/statistics.h"
#include "link/mpi_check.h"

struct vote {
    struct endpoint *endpoint;
    int is_busy;
};

static void start_vote(void *argument, struct completion done)
{
    struct vote *vote = argument;
    struct endpoint *endpoint = vote->endpoint;

    vote->is_busy |= !engine_is_settled(endpoint->engine) || endpoint->poller.in_transit(endpoint);
    CHECK_MPI(MPI_Iallreduce(MPI_IN_PLACE, &vote->is_busy, 1, MPI_INT, MPI_LOR, endpoint->comm,
                             mpi_requests_add(&endpoint->requests, done)));
}

static bool any_rank_is_busy(struct endpoint *endpoint, bool was_active)
{
    struct vote vote = { endpoint, was_active };

    progress_call(endpoint->progress, start_vote, &vote);
    return vote.is_busy;
}

static uint64_t activity(struct endpoint *endpoint)
{
    return progress_submissions(endpoint->progress) + exchanger_activity(endpoint->exchanger);
}

/*
 * After the flushes and the barrier, every rank has the header of every earlier message, so a fence
 * sees all that is left. Callbacks and exchanges may start more, so repeat until a pass in which
 * none has.
 */
static void drain(struct endpoint *endpoint, void (*await_submitters)(void))
{
    uint64_t before;

    endpoint_waive_limit(endpoint, true);
    do {
        before = activity(endpoint);
        endpoint_flush(endpoint, NULL, NULL);
        endpoint_barrier(endpoint, endpoint->comm);
        endpoint_fence(endpoint, NULL, NULL);
        completion_run(endpoint->await_straggler);
        if (await_submitters != NULL)
            await_submitters();
    } while (any_rank_is_busy(endpoint, activity(endpoint) != before));
}

static void release(void *argument, struct completion done)
{
    struct endpoint *endpoint = argument;

    endpoint->closed = true;
    if (endpoint->finalization != NULL)
        finalization_cancel(endpoint->finalization);
    progress_abandon_jobs(endpoint->progress);

    /* That may have ended the job, and Open MPI can hang on an abort once others are finalising. */
    CHECK_MPI(MPI_Barrier(endpoint->comm));
    progress_clear_pollers(endpoint->progress);
    progress_guard(endpoint->progress, (struct step_guard){ 0 });
    progress_configure(endpoint->progress, (struct progress_settings){ 0 });
    statistics_close(endpoint);
    exchanger_destroy(endpoint->exchanger);
    if (endpoint->former != NULL)
        engine_destroy(endpoint->former);
    engine_destroy(endpoint->engine);
    other_pollers_unwatch(&endpoint->other_pollers);
    mpi_requests_destroy(&endpoint->requests);
    free(endpoint->hosts);
    free(endpoint->fabric);
    if (endpoint->owns_comm)
        CHECK_MPI(MPI_Comm_free(&endpoint->comm));
    completion_run(done);
}

static void close_exchanger(void *exchanger, struct completion done)
{
    exchanger_close(exchanger);
    completion_run(done);
}

void endpoint_close(struct endpoint *endpoint, void (*await_submitters)(void))
{
    if (endpoint->closed)
        return;
    endpoint_await_start(endpoint);
    progress_call(endpoint->progress, close_exchanger, endpoint->exchanger);
    drain(endpoint, await_submitters);
    progress_call(endpoint->progress, release, endpoint);
}

/* The core that it had goes back to the program. */
static void disown(void *argument, struct completion done)
{
    struct endpoint *endpoint = argument;

    endpoint->program = (struct engine_program){ 0 };
    endpoint->is_disowned = true;
    endpoint->settings.owns_core = false;
    progress_configure(endpoint->progress, endpoint->settings);
    progress_clear_pollers(endpoint->progress);
    progress_add_poller(endpoint->progress, &endpoint->poller);
    completion_run(done);
}

void endpoint_disown(struct endpoint *endpoint)
{
    progress_call(endpoint->progress, disown, endpoint);
}
