#include "starpu/exchange/collective.h"

#include "starpu/backend.h"
#include "util/log.h"

struct lookup {
    MPI_Comm comm;
    struct channel *channel;
};

static void look_up(void *argument, struct completion done)
{
    struct lookup *lookup = argument;

    lookup->channel = channel_of(lookup->comm);
    completion_run(done);
}

static void name_space(void *channel, struct completion done)
{
    channel_name_space(channel);
    completion_run(done);
}

/* Those two need MPI, and so the progress thread, which a callback is on already. */
static void call(void (*function)(void *argument, struct completion done), void *argument)
{
    if (progress_is_current(backend.progress))
        function(argument, (struct completion){ 0 });
    else
        progress_call(backend.progress, function, argument);
}

ramify_status collective_prepare(struct collective *collective, const char *function, MPI_Comm comm)
{
    struct lookup lookup = { .comm = comm };

    if (!backend_is_open())
        return REFUSE("%s: StarPU-MPI is not running", function);
    if (comm == MPI_COMM_NULL)
        return REFUSE("%s: the communicator is MPI_COMM_NULL", function);
    call(look_up, &lookup);

    struct channel *channel = lookup.channel;

    if (channel->is_inter || channel->is_foreign)
        return REFUSE("%s: the communicator is an intercommunicator, or has ranks outside the one "
                      "that StarPU-MPI was started on",
                      function);
    *collective =
        (struct collective){ .exchange = exchange_empty(channel->rank, channel->size, false),
                             .channel = channel };
    collective->exchange.is_uncounted = true; /* the values count, as StarPU's requests */
    return RAMIFY_OK;
}

int collective_initial_rank(const struct collective *collective, int rank)
{
    return channel_initial_rank(collective->channel, rank);
}

static void start(void *owner)
{
    struct collective *collective = owner;

    channel_start_exchange(collective->channel, &collective->start);
}

static void finish(void *owner)
{
    completion_run(((struct collective *)owner)->finished);
}

static void abandon(void *owner)
{
    struct collective *collective = owner;

    if (!collective->channel->is_space_named)
        log_fatal("StarPU-MPI is shutting down, but another rank never started the first exchange "
                  "on one of its communicators");
    exchanger_abandon(&collective->exchange);
}

static void report_exchange(const void *owner, double age, struct report *report)
{
    exchanger_report(&((const struct collective *)owner)->exchange, age, report);
}

static const struct job_type type = { start, finish, abandon, report_exchange };

/* The broadcast starts before this returns, in its place among the program's own collectives. */
static void prepare_job(struct collective *collective, struct job *job, struct completion finished)
{
    if (!atomic_exchange(&collective->channel->is_naming_started, true))
        call(name_space, collective->channel);
    collective->start =
        (struct channel_exchange){ .exchange = &collective->exchange, .done = job_completion(job) };
    collective->finished = finished;
}

void collective_start(struct collective *collective, struct operation *operation,
                      struct completion finished, unsigned flags)
{
    prepare_job(collective, &operation->job, finished);
    operation_submit(operation, backend.progress, &type, collective, flags);
}

static void open_latch(void *latch)
{
    latch_open(latch);
}

void collective_run(struct collective *collective)
{
    struct job job;
    struct latch finished;

    latch_init(&finished);
    prepare_job(collective, &job, (struct completion){ open_latch, &finished });
    progress_submit(backend.progress, &job, &type, collective, JOB_IS_AWAITED);
    progress_wait(backend.progress, &finished);
    latch_destroy(&finished);
}

const void *collective_delivery(const struct collective *collective, size_t position, size_t size)
{
    const ramify_message *message = &exchange_delivery(&collective->exchange, position)->message;

    if (message->length != size)
        log_fatal("rank %d and this one disagree on whether to exchange or to fetch: ranks must "
                  "start their exchanges and fetches in the same order",
                  message->source);
    return message->data;
}
