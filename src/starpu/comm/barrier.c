#include "starpu/comm/barrier.h"

#include <stdlib.h>

#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "starpu/backend.h"
#include "starpu/comm/channel.h"
#include "starpu/request_counters.h"
#include "util/log.h"
#include "util/memory.h"

struct barrier {
    MPI_Comm comm;
    bool completing, is_foreign;
    struct engine *foreign_engine; /* if it is to be completed */
    struct channel *numbered;      /* if it is to be completed, and needs handshakes */
    bool *listeners;               /* on the initial communicator; NULL for all */
};

/* Completing needs the peers to listen, which without trees only the barrier's members are sure to.
 */
static void survey(void *argument, struct completion done)
{
    struct barrier *barrier = argument;
    struct channel *channel = channel_of(barrier->comm);

    barrier->is_foreign = channel->is_foreign;
    if (barrier->completing)
        barrier->foreign_engine = channel_own_engine(channel);
    if (barrier->completing && channel_needs_handshakes(channel))
        barrier->numbered = channel;
    if (barrier->completing && !backend.endpoint->relays) {
        barrier->listeners = allocate_zeroed((size_t)backend.endpoint->size, sizeof(bool));
        barrier->listeners[backend.endpoint->rank] = true;
        for (int rank = 0; rank < channel->size; rank++)
            if (channel_initial_rank(channel, rank) != MPI_UNDEFINED)
                barrier->listeners[channel_initial_rank(channel, rank)] = true;
    }
    completion_run(done);
}

/* The start brings trees, and tells which kind of barrier the others will use. */
static void await_start_if_all_come(void *argument, struct completion done)
{
    const struct barrier *barrier = argument;

    if (channel_of(barrier->comm)->has_all_ranks)
        endpoint_when_started(backend.endpoint, done);
    else
        completion_run(done);
}

static void prepare(struct barrier *barrier)
{
    backend_require_blocking_allowed("starpu_mpi_barrier");
    if (backend.endpoint->closed)
        log_fatal("a barrier was started after MPI_Finalize");
    if (backend.endpoint->stage != ENDPOINT_STARTED)
        progress_call(backend.progress, await_start_if_all_come, barrier);
    progress_call(backend.progress, survey, barrier);
}

static void meet_on_channel(void *channel, struct completion done)
{
    channel_meet(channel, done);
}

/* Outsiders may not run StarPU, and their MPI_Barrier() matches no MPI_Ibarrier(). */
static void meet(const struct barrier *barrier)
{
    if (barrier->is_foreign && backend.endpoint->is_multiple)
        CHECK_MPI(MPI_Barrier(barrier->comm));
    else if (barrier->numbered != NULL)
        progress_call(backend.progress, meet_on_channel, barrier->numbered);
    else
        endpoint_barrier(backend.endpoint, barrier->comm);
}

int barrier_plain(MPI_Comm comm)
{
    struct barrier barrier = { .comm = comm };

    prepare(&barrier);
    meet(&barrier);
    return 0;
}

static void flush(const struct barrier *barrier)
{
    endpoint_flush(backend.endpoint, NULL, barrier->listeners);
    if (barrier->foreign_engine != NULL)
        endpoint_flush(backend.endpoint, barrier->foreign_engine, NULL);
}

/* The callbacks that run meanwhile may submit tasks. */
static void fence(const struct barrier *barrier)
{
    endpoint_fence(backend.endpoint, NULL, barrier->listeners);
    if (barrier->foreign_engine != NULL)
        endpoint_fence(backend.endpoint, barrier->foreign_engine, NULL);
    starpu_task_wait_for_all();
}

/* Members stop listening as they leave. A rank with MPI_THREAD_MULTIPLE may go on to call MPI with
 * a send unfinished, so it must not wait for them; the others must. */
static void forget_listeners_if_free_to(struct barrier *barrier)
{
    if (barrier->listeners != NULL && mpi_thread_level() == MPI_THREAD_MULTIPLE)
        for (int rank = 0; rank < backend.endpoint->size; rank++)
            barrier->listeners[rank] = rank == backend.endpoint->rank;
}

int barrier_completing(MPI_Comm comm)
{
    struct barrier barrier = { .comm = comm, .completing = true };
    uint64_t posted;

    prepare(&barrier);
    request_counter_await(REQUESTS_READY);
    starpu_task_wait_for_all();

    /* The receives are all posted now, and the others come only when their sends are complete. */
    endpoint_waive_limit(backend.endpoint, true);
    do {
        posted = request_counter_await(REQUESTS_READY);
        starpu_task_wait_for_all();
        flush(&barrier);
        fence(&barrier);
    } while (request_counter_read(REQUESTS_POSTED) != posted);
    meet(&barrier);
    endpoint_waive_limit(backend.endpoint, false);

    /* A member may have sent through the engine that this rank's receives have yet to move to. */
    if (backend.endpoint->stage == ENDPOINT_CHANGES)
        endpoint_await_start(backend.endpoint);
    forget_listeners_if_free_to(&barrier);
    fence(&barrier);
    free(barrier.listeners);
    return 0;
}
