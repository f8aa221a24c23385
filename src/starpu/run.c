#include "starpu/run.h"

#include <stdlib.h>

#include <starpu_mpi.h>
#include <utlist.h>

#include "endpoint/agreement.h"
#include "endpoint/patience.h"
#include "endpoint/shutdown.h"
#include "endpoint/startup.h"
#include "link/mpi_check.h"
#include "progress/thread.h"
#include "starpu/backend.h"
#include "starpu/comm/census.h"
#include "util/log.h"
#include "util/memory.h"

/* An attribute of a communicator that StarPU-MPI has been started on. */
struct history {
    unsigned starts;
    struct run *runs; /* oldest first */
};

struct run {
    struct endpoint endpoint;
    struct census *census;
    struct finalization *finalization; /* NULL once it has been cancelled */
    struct history *history;           /* NULL once the communicator has been freed */

    bool has_left, has_closer;
    pthread_t closer;
    atomic_bool is_at_rest; /* the closer has stopped its threads */
    struct run *prev, *next;
};

static void cancel_finalization(struct run *run)
{
    if (run->finalization != NULL)
        finalization_cancel(run->finalization);
    run->finalization = NULL;
}

void run_close(struct run *run, void (*await_submitters)(void))
{
    endpoint_close(&run->endpoint, await_submitters);
    cancel_finalization(run);
}

void run_destroy(struct run *run)
{
    if (run->history != NULL)
        DL_DELETE(run->history->runs, run);
    progress_destroy(run->endpoint.progress);
    census_destroy(run->census);
    free(run);
}

/* Collective, unless its closer has closed it. */
static void finish(struct run *run)
{
    if (run->has_closer)
        pthread_join(run->closer, NULL);
    if (!run->endpoint.closed)
        progress_resume(run->endpoint.progress);
    run_close(run, NULL);
    run_destroy(run);
}

static void close_at_finalize(void *argument)
{
    struct run *run = argument;

    if (run->has_left)
        finish(run);
    else
        run_close(run, NULL);
}

static bool has_returned_comm(void *argument)
{
    const struct endpoint *endpoint = argument;

    return !endpoint->borrows_comm || endpoint->closed;
}

static bool may_return_comm(const struct run *run)
{
    return run->endpoint.stage != ENDPOINT_STARTED && run->endpoint.is_multiple;
}

/* Freeing a communicator is collective, so the other ranks have started on it, or soon will. */
static void give_up_comm(struct run *run)
{
    struct endpoint *endpoint = &run->endpoint;

    if (!has_returned_comm(endpoint) && progress_is_current(endpoint->progress))
        log_fatal("StarPU-MPI's communicator was freed before all ranks had started on it");
    while (may_return_comm(run))
        wait_a_while(has_returned_comm, endpoint);
    if (endpoint->relays) /* the former engine may have some bytes to go */
        wait_a_while(has_returned_comm, endpoint);
    if (has_returned_comm(endpoint))
        return;
    if (!run->has_left)
        log_fatal("StarPU-MPI's communicator was freed while it was still in use: shut StarPU-MPI "
                  "down first");
    finish(run);
}

static int forget_history(MPI_Comm comm, int key, void *value, void *unused)
{
    struct history *history = value;
    struct run *run;

    (void)comm, (void)key, (void)unused;
    while ((run = history->runs) != NULL) {
        DL_DELETE(history->runs, run);
        run->history = NULL;
        give_up_comm(run);
    }
    free(history);
    return MPI_SUCCESS;
}

static struct history *history_of(MPI_Comm comm)
{
    static int keyval = MPI_KEYVAL_INVALID;
    struct history *history;
    int found;

    if (keyval == MPI_KEYVAL_INVALID)
        CHECK_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_history, &keyval, NULL));
    CHECK_MPI(MPI_Comm_get_attr(comm, keyval, &history, &found));
    if (!found) {
        history = allocate_zeroed(1, sizeof(*history));
        CHECK_MPI(MPI_Comm_set_attr(comm, keyval, history));
    }
    return history;
}

static atomic_bool cache_is_enabled;

/* Only a warning, because programs that make their own transfers never use the cache. */
static void check_caches_agree(MPI_Comm comm)
{
    struct dissent dissent;
    int rank;

    CHECK_MPI(MPI_Comm_rank(comm, &rank));
    if (!ranks_agree(comm, cache_is_enabled, &dissent) && rank == 0)
        log_warning("STARPU_MPI_CACHE is off on rank %d, but not on rank %d: inserted tasks will "
                    "wait for transfers that never come",
                    dissent.lowest_rank, dissent.highest_rank);
}

struct run *run_start(struct progress *progress, MPI_Comm comm, const struct options *options,
                      bool reserved_core)
{
    struct history *history = history_of(comm);
    struct run *run = allocate_zeroed(1, sizeof(*run)), *earlier, *next;

    cache_is_enabled = starpu_mpi_cache_is_enabled() != 0;
    run->history = history;
    DL_APPEND(history->runs, run);
    endpoint_start(
        &run->endpoint, progress, options,
        &(struct endpoint_start){ comm, history->starts++, reserved_core, check_caches_agree });

    /* Ranks that start together have all left the earlier runs, so closing those cannot block. */
    DL_FOREACH_SAFE (history->runs, earlier, next)
        if (earlier != run &&
            (!run->endpoint.started_late || (earlier->is_at_rest && earlier->endpoint.closed)))
            finish(earlier);
    run->finalization = finalization_expect_last((struct completion){ close_at_finalize, run });
    run->census = census_create(&run->endpoint);
    backend = (struct backend){ progress, &run->endpoint };
    return run;
}

static bool is_not_connecting(void *argument)
{
    enum endpoint_stage stage = ((struct endpoint *)argument)->stage;

    return stage == ENDPOINT_AWAITS_RANKS || stage == ENDPOINT_STARTED;
}

static void poll_once(void *unused, struct completion done)
{
    (void)unused;
    completion_run(done);
}

void run_await_trees(struct run *run)
{
    if (!run->endpoint.started_late)
        return;
    progress_call(run->endpoint.progress, poll_once, NULL);
    wait_a_while(is_not_connecting, &run->endpoint);
}

/* Without trees, a rank may be unable to call MPI now. No rank needs another, so closing can wait
 * for a call that all ranks make. */
static void put_off_closing(struct run *run)
{
    endpoint_fence(&run->endpoint, NULL, NULL);
    progress_suspend(run->endpoint.progress);
}

static void *close_in_background(void *argument)
{
    struct run *run = argument;

    thread_set_up("ramify-close");
    endpoint_await_start(&run->endpoint);
    if (run->endpoint.relays) {
        endpoint_close(&run->endpoint, NULL);
        progress_suspend(run->endpoint.progress);
    } else {
        put_off_closing(run);
    }
    run->is_at_rest = true;
    return NULL;
}

static bool is_at_rest(void *run)
{
    return ((struct run *)run)->is_at_rest;
}

void run_leave(struct run *run)
{
    endpoint_disown(&run->endpoint);
    run->has_left = true;
    if (!run->endpoint.is_multiple) {
        put_off_closing(run);
        return;
    }
    run->has_closer = true;
    thread_start(&run->closer, close_in_background, run);
    if (wait_a_while(is_at_rest, run) && run->endpoint.closed)
        finish(run);
}
