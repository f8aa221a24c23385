#include "endpoint/endpoint.h"

#include <stdlib.h>

#include "endpoint/agreement.h"
#include "endpoint/calibration.h"
#include "endpoint/placement.h"
#include "endpoint/statistics.h"
#include "link/mpi_check.h"
#include "link/mpi_link.h"
#include "util/log.h"

static bool poll_endpoint(void *argument)
{
    struct endpoint *endpoint = argument;
    bool advanced = engine_advance(endpoint->engine);

    advanced |= exchanger_advance(endpoint->exchanger);
    return mpi_requests_poll(&endpoint->requests) || advanced;
}

static bool endpoint_in_transit(void *argument)
{
    return engine_in_transit(((struct endpoint *)argument)->engine);
}

static void report_endpoint(void *argument, struct report *report)
{
    engine_report(((struct endpoint *)argument)->engine, report);
}

/* The requests are those of barriers and handshakes. */
static bool waits_elsewhere(void *argument)
{
    struct endpoint *endpoint = argument;
    const struct engine_program *program = &endpoint->program;

    return other_pollers_were_seen(&endpoint->other_pollers,
                                   progress_has_jobs(endpoint->progress)) ||
           endpoint->requests.count > 0 ||
           (program->waits_elsewhere != NULL && program->waits_elsewhere(program->argument));
}

static enum engine_work work(void *argument)
{
    const struct engine_program *program = &((const struct endpoint *)argument)->program;

    return program->work != NULL ? program->work(program->argument) : ENGINE_IDLE;
}

static bool all_have_thread_multiple(MPI_Comm comm)
{
    int level, multiple;

    CHECK_MPI(MPI_Query_thread(&level));
    multiple = level == MPI_THREAD_MULTIPLE;
    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &multiple, 1, MPI_INT, MPI_LAND, comm));
    return multiple;
}

/* 0 stands for no limit. Some MPIs compare unsigned numbers as signed ones. */
static uint64_t least_limit(MPI_Comm comm, uint64_t limit)
{
    int64_t least = limit > 0 && limit < INT64_MAX ? (int64_t)limit : INT64_MAX;

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_INT64_T, MPI_MIN, comm));
    return least < INT64_MAX ? (uint64_t)least : UINT64_MAX;
}

/* The link comes last, because it posts receives that would take the calibration's messages. */
static struct engine *create_engine(struct endpoint *endpoint)
{
    const struct options *options = &endpoint->options;
    struct engine_setup setup = {
        .peers_listen = endpoint->relays,
        .early_limit = options->early_limit,
        .relay_limit = options->relay_limit,
        .least_early_limit = least_limit(endpoint->comm, options->early_limit),
        .hosts = endpoint->hosts,
        .tally = endpoint->tally,
        .links = { options->links[LINK_HOST], options->links[LINK_NETWORK] },
        .program = { waits_elsewhere, work, endpoint },
        .counters = &endpoint->counters,
    };

    if (!endpoint->relays)
        return engine_create(mpi_link_create_shared(endpoint->comm, 0), &setup);
    setup.measured = calibrate_network(endpoint->comm, endpoint->hosts, setup.links[LINK_NETWORK]);
    return engine_create(mpi_link_create(endpoint->comm), &setup);
}

static void close_at_finalize(void *endpoint)
{
    endpoint_close(endpoint, NULL);
}

void endpoint_open(struct endpoint *endpoint, struct progress *progress, MPI_Comm comm,
                   const struct options *options, bool reserved_core)
{
    *endpoint = (struct endpoint){
        .progress = progress,
        .options = *options,
        .poller = { .poll = poll_endpoint,
                    .in_transit = endpoint_in_transit,
                    .report = report_endpoint,
                    .argument = endpoint },
    };
    /* MPI 3's plain duplicate inherits hints, such as leave to reorder messages. */
    CHECK_MPI(MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, &endpoint->comm));
    CHECK_MPI(MPI_Comm_set_errhandler(endpoint->comm, MPI_ERRORS_RETURN));
    require_one_wire_version(endpoint->comm);
    CHECK_MPI(MPI_Comm_rank(endpoint->comm, &endpoint->rank));
    CHECK_MPI(MPI_Comm_size(endpoint->comm, &endpoint->size));
    endpoint->hosts = placement_hosts(endpoint->comm);
    endpoint->relays = all_have_thread_multiple(endpoint->comm);
    if (endpoint->rank == 0) {
        options_warn_of_unknown();
        if (!endpoint->relays)
            log_warning(
                "multicast trees are off, because a rank lacks MPI_THREAD_MULTIPLE: ask MPI "
                "for it, or use 'ramify run' with RAMIFY_RAISE_THREAD_LEVEL=1");
    }
    statistics_open(endpoint);
    other_pollers_watch(&endpoint->other_pollers);
    endpoint->engine = create_engine(endpoint);
    endpoint->exchanger = exchanger_create(endpoint->engine);
    progress_configure(
        progress,
        (struct progress_settings){
            .listens_always = endpoint->relays,
            .welcomes_helpers = endpoint->relays && options->progress != PROGRESS_BY_THREAD,
            .owns_core = placement_has_own_core(endpoint->comm, reserved_core),
            .watchdog = options->watchdog,
            .report_signal = options->report_signal,
        });
    progress_add_poller(progress, &endpoint->poller);
    endpoint->finalization = finalization_expect(
        endpoint->comm, progress, (struct completion){ close_at_finalize, endpoint });
}

void endpoint_use_device(struct endpoint *endpoint, struct device pinning)
{
    device_access_open(&endpoint->access, endpoint->comm, pinning, endpoint->options.early_limit);
    engine_use_device(endpoint->engine, &endpoint->access.device);
}

struct scope {
    struct engine *engine;
    const bool *listeners;
};

static void start_flush(void *argument, struct completion done)
{
    const struct scope *scope = argument;

    engine_flush(scope->engine, scope->listeners, done);
}

void endpoint_flush(struct endpoint *endpoint, struct engine *engine, const bool listeners[])
{
    progress_call(endpoint->progress, start_flush, &(struct scope){ engine, listeners });
}

static void start_fence(void *argument, struct completion done)
{
    const struct scope *scope = argument;

    engine_fence(scope->engine, scope->listeners, done);
}

void endpoint_fence(struct endpoint *endpoint, struct engine *engine, const bool listeners[])
{
    progress_call(endpoint->progress, start_fence, &(struct scope){ engine, listeners });
}

static void start_waiver(void *engine, struct completion done)
{
    engine_waive_limit(engine, true);
    completion_run(done);
}

static void end_waiver(void *engine, struct completion done)
{
    engine_waive_limit(engine, false);
    completion_run(done);
}

void endpoint_waive_limit(struct endpoint *endpoint, bool waive)
{
    progress_call(endpoint->progress, waive ? start_waiver : end_waiver, endpoint->engine);
}

struct collective {
    struct endpoint *endpoint;
    MPI_Comm comm;
    int any;
};

/* Between two groups, Open MPI's MPI_Ibarrier() lets ranks go once the other group's first has
 * come. A reduction cannot end without everyone's share. */
static void start_barrier(void *argument, struct completion done)
{
    static const int share = 0;
    struct collective *barrier = argument;
    int inter;

    CHECK_MPI(MPI_Comm_test_inter(barrier->comm, &inter));

    MPI_Request *request = mpi_requests_add(&barrier->endpoint->requests, done);

    if (inter)
        CHECK_MPI(
            MPI_Iallreduce(&share, &barrier->any, 1, MPI_INT, MPI_LOR, barrier->comm, request));
    else
        CHECK_MPI(MPI_Ibarrier(barrier->comm, request));
}

void endpoint_barrier(struct endpoint *endpoint, MPI_Comm comm)
{
    progress_call(endpoint->progress, start_barrier,
                  &(struct collective){ .endpoint = endpoint, .comm = comm });
}

static void start_vote(void *argument, struct completion done)
{
    struct collective *vote = argument;

    vote->any |= !engine_is_settled(vote->endpoint->engine);
    CHECK_MPI(MPI_Iallreduce(MPI_IN_PLACE, &vote->any, 1, MPI_INT, MPI_LOR, vote->comm,
                             mpi_requests_add(&vote->endpoint->requests, done)));
}

static bool any_rank_is_busy(struct endpoint *endpoint, bool was_active)
{
    struct collective vote = { .endpoint = endpoint, .comm = endpoint->comm, .any = was_active };

    progress_call(endpoint->progress, start_vote, &vote);
    return vote.any;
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
        endpoint_flush(endpoint, endpoint->engine, NULL);
        endpoint_barrier(endpoint, endpoint->comm);
        endpoint_fence(endpoint, endpoint->engine, NULL);
        if (endpoint->await_straggler != NULL)
            endpoint->await_straggler();
        if (await_submitters != NULL)
            await_submitters();
    } while (any_rank_is_busy(endpoint, activity(endpoint) != before));
}

static void release(void *argument, struct completion done)
{
    struct endpoint *endpoint = argument;

    endpoint->closed = true;
    finalization_cancel(endpoint->finalization);
    progress_abandon_jobs(endpoint->progress);
    progress_clear_pollers(endpoint->progress);
    progress_guard(endpoint->progress, (struct step_guard){ 0 });
    progress_configure(endpoint->progress, (struct progress_settings){ 0 });
    statistics_close(endpoint);
    exchanger_destroy(endpoint->exchanger);
    engine_destroy(endpoint->engine);
    other_pollers_unwatch(&endpoint->other_pollers);
    mpi_requests_destroy(&endpoint->requests);
    free(endpoint->hosts);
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
    progress_call(endpoint->progress, close_exchanger, endpoint->exchanger);
    drain(endpoint, await_submitters);
    progress_call(endpoint->progress, release, endpoint);
}
