#include "endpoint/endpoint.h"

#include <stdlib.h>

#include <utlist.h>

#include "endpoint/statistics.h"
#include "link/mpi_check.h"
#include "util/memory.h"

struct start_waiter {
    struct completion done;
    struct start_waiter *prev, *next;
};

static bool poll_former(struct endpoint *endpoint)
{
    bool advanced = engine_advance(endpoint->former);

    if (endpoint->stage == ENDPOINT_STARTED && engine_is_empty(endpoint->former)) {
        engine_destroy(endpoint->former);
        endpoint->former = NULL;
        endpoint->borrows_comm = false;
    }
    return advanced;
}

static bool poll_endpoint(void *argument)
{
    struct endpoint *endpoint = argument;
    bool advanced = engine_advance(endpoint->engine);

    if (endpoint->former != NULL)
        advanced |= poll_former(endpoint);
    if (endpoint->stage != ENDPOINT_STARTED)
        advanced |= endpoint->late_start.poll(endpoint->late_start.argument);
    advanced |= exchanger_advance(endpoint->exchanger);
    statistics_note_poll(endpoint);
    return mpi_requests_poll(&endpoint->requests) || advanced;
}

static bool endpoint_in_transit(void *argument)
{
    const struct endpoint *endpoint = argument;

    return engine_in_transit(endpoint->engine) ||
           (endpoint->former != NULL && engine_in_transit(endpoint->former));
}

static double endpoint_next_due(void *argument)
{
    return engine_next_due(((const struct endpoint *)argument)->engine);
}

static void report_endpoint(void *argument, struct report *report)
{
    const struct endpoint *endpoint = argument;

    if (endpoint->stage != ENDPOINT_STARTED)
        endpoint->late_start.report(endpoint->late_start.argument, report);
    if (endpoint->former != NULL)
        engine_report(endpoint->former, report);
    engine_report(endpoint->engine, report);
}

void endpoint_init(struct endpoint *endpoint, struct progress *progress, MPI_Comm comm,
                   const struct options *options)
{
    *endpoint = (struct endpoint){
        .progress = progress,
        .options = *options,
        .poller = { .poll = poll_endpoint,
                    .in_transit = endpoint_in_transit,
                    .next_due = endpoint_next_due,
                    .report = report_endpoint,
                    .argument = endpoint },
    };
    CHECK_MPI(MPI_Comm_rank(comm, &endpoint->rank));
    CHECK_MPI(MPI_Comm_size(comm, &endpoint->size));

    /* By the time that a late start connects, the program may be changing the environment. */
    endpoint->names = switches_look_up(options->switches);
    if (endpoint->rank == 0)
        options_warn_of_unknown();
    other_pollers_watch(&endpoint->other_pollers);
}

void endpoint_set_engine(struct endpoint *endpoint, struct engine *engine,
                         struct progress_settings settings)
{
    endpoint->former = endpoint->engine;
    endpoint->engine = engine;
    if (endpoint->former == NULL) {
        endpoint->exchanger = exchanger_create(engine);
        progress_add_poller(endpoint->progress, &endpoint->poller);
    } else {
        exchanger_move(endpoint->exchanger, engine);
    }
    if (endpoint->access.path == DEVICE_DIRECT)
        engine_use_device(engine, &endpoint->access.device);
    if (endpoint->waivers > 0)
        engine_waive_limit(engine, true);
    settings.owns_core &= !endpoint->is_disowned;
    endpoint->settings = settings;
    progress_configure(endpoint->progress, settings);
}

void endpoint_note_started(struct endpoint *endpoint)
{
    struct start_waiter *waiter, *next;

    if (endpoint->former != NULL)
        engine_move_receives(endpoint->former, endpoint->engine);
    endpoint->stage = ENDPOINT_STARTED;
    DL_FOREACH_SAFE (endpoint->start_waiters, waiter, next) {
        completion_run(waiter->done);
        free(waiter);
    }
    endpoint->start_waiters = NULL;
}

void endpoint_when_started(struct endpoint *endpoint, struct completion done)
{
    if (endpoint->stage == ENDPOINT_STARTED) {
        completion_run(done);
        return;
    }

    struct start_waiter *waiter = allocate(sizeof(*waiter));

    waiter->done = done;
    DL_APPEND(endpoint->start_waiters, waiter);
}

static void start_waiting(void *endpoint, struct completion done)
{
    endpoint_when_started(endpoint, done);
}

void endpoint_await_start(struct endpoint *endpoint)
{
    if (endpoint->stage != ENDPOINT_STARTED)
        progress_call(endpoint->progress, start_waiting, endpoint);
}

/* What an origin has sent through the former engine comes before all that it sends now. */
void endpoint_receive(struct endpoint *endpoint, struct engine_receive *receive)
{
    if (endpoint->former != NULL) {
        engine_receive(endpoint->former, receive);
        if (endpoint->stage != ENDPOINT_STARTED || !engine_cancel(endpoint->former, receive))
            return;
    }
    engine_receive(endpoint->engine, receive);
}

void endpoint_use_device(struct endpoint *endpoint, struct device pinning)
{
    device_access_open(&endpoint->access, endpoint->owns_comm ? endpoint->comm : MPI_COMM_SELF,
                       pinning, endpoint->options.early_limit);
    engine_use_device(endpoint->engine, &endpoint->access.device);
}

struct scope {
    struct endpoint *endpoint;
    struct engine *engine;
    const bool *listeners;
};

static struct engine *engine_of(const struct scope *scope)
{
    return scope->engine != NULL ? scope->engine : scope->endpoint->engine;
}

static void start_flush(void *argument, struct completion done)
{
    const struct scope *scope = argument;

    engine_flush(engine_of(scope), scope->listeners, done);
}

void endpoint_flush(struct endpoint *endpoint, struct engine *engine, const bool listeners[])
{
    progress_call(endpoint->progress, start_flush, &(struct scope){ endpoint, engine, listeners });
}

static void start_fence(void *argument, struct completion done)
{
    const struct scope *scope = argument;

    engine_fence(engine_of(scope), scope->listeners, done);
}

static void start_former_fence(void *argument, struct completion done)
{
    const struct scope *scope = argument;

    if (scope->endpoint->former != NULL)
        engine_fence(scope->endpoint->former, scope->listeners, done);
    else
        completion_run(done);
}

void endpoint_fence(struct endpoint *endpoint, struct engine *engine, const bool listeners[])
{
    struct scope scope = { endpoint, engine, listeners };

    progress_call(endpoint->progress, start_fence, &scope);
    if (engine == NULL && endpoint->borrows_comm)
        progress_call(endpoint->progress, start_former_fence, &scope);
}

static void start_waiver(void *argument, struct completion done)
{
    struct endpoint *endpoint = argument;

    if (endpoint->waivers++ == 0)
        engine_waive_limit(endpoint->engine, true);
    completion_run(done);
}

static void end_waiver(void *argument, struct completion done)
{
    struct endpoint *endpoint = argument;

    if (--endpoint->waivers == 0)
        engine_waive_limit(endpoint->engine, false);
    completion_run(done);
}

void endpoint_waive_limit(struct endpoint *endpoint, bool waive)
{
    progress_call(endpoint->progress, waive ? start_waiver : end_waiver, endpoint);
}

struct barrier {
    struct endpoint *endpoint;
    MPI_Comm comm;
    int any;
};

/* Between two groups, Open MPI's MPI_Ibarrier() lets ranks go once the other group's first has
 * come. A reduction cannot end without everyone's share. */
static void start_barrier(void *argument, struct completion done)
{
    static const int share = 0;
    struct barrier *barrier = argument;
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
                  &(struct barrier){ .endpoint = endpoint, .comm = comm });
}
