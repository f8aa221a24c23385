#include "starpu/exchange/collective.h"

#include <stdlib.h>

#include <utlist.h>

#include "link/mpi_check.h"
#include "starpu/backend.h"
#include "starpu/comm/channel.h"
#include "util/log.h"
#include "util/memory.h"

/*
 * An attribute of its communicator. The initial one is space 0. For any other, its first rank makes
 * up a name, and broadcasts it with the first exchange.
 */
struct venue {
    struct space space;
    uint64_t run; /* see struct channel */
    MPI_Comm comm;
    int rank, size;
    atomic_bool asked_for_name;
    bool named;
    struct collective *waiting; /* for the name */
    int members[];
};

struct visit {
    MPI_Comm comm;
    struct venue *venue;
};

/* These need MPI, and so the progress thread, which a callback is on already. */
static void call(void (*function)(void *argument, struct completion done), void *argument)
{
    if (progress_is_current(backend.progress))
        function(argument, (struct completion){ 0 });
    else
        progress_call(backend.progress, function, argument);
}

static int forget_venue(MPI_Comm comm, int key, void *venue, void *unused)
{
    (void)comm, (void)key, (void)unused;
    free(venue);
    return MPI_SUCCESS;
}

static struct venue *create_venue(const struct channel *channel)
{
    struct venue *venue = allocate(sizeof(*venue) + (size_t)channel->size * sizeof(int));

    *venue =
        (struct venue){ .space = { .members = venue->members,
                                   .wish = { backend.options.tree, backend.options.chunk_size } },
                        .run = channel->run,
                        .comm = channel->comm,
                        .size = channel->size,
                        .asked_for_name = channel->is_initial,
                        .named = channel->is_initial };
    CHECK_MPI(MPI_Comm_rank(channel->comm, &venue->rank));
    for (int rank = 0; rank < channel->size; rank++)
        venue->members[rank] = channel_initial_rank(channel, rank);
    return venue;
}

static void find_venue(void *argument, struct completion done)
{
    static int keyval = MPI_KEYVAL_INVALID;
    struct visit *visit = argument;
    const struct channel *channel = channel_of(visit->comm);
    int found, inter;

    if (keyval == MPI_KEYVAL_INVALID)
        CHECK_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_venue, &keyval, NULL));
    CHECK_MPI(MPI_Comm_test_inter(visit->comm, &inter));
    if (!inter && !channel->is_foreign) {
        CHECK_MPI(MPI_Comm_get_attr(visit->comm, keyval, &visit->venue, &found));
        if (!found || visit->venue->run != channel->run) {
            visit->venue = create_venue(channel);
            CHECK_MPI(MPI_Comm_set_attr(visit->comm, keyval, visit->venue));
        }
    }
    completion_run(done);
}

ramify_status collective_prepare(struct collective *collective, const char *function, MPI_Comm comm)
{
    struct visit visit = { .comm = comm };

    if (backend.progress == NULL || backend.closed)
        return REFUSE("%s: StarPU-MPI is not running", function);
    if (comm == MPI_COMM_NULL)
        return REFUSE("%s: the communicator is MPI_COMM_NULL", function);
    call(find_venue, &visit);
    if (visit.venue == NULL)
        return REFUSE("%s: the communicator is an intercommunicator, or has ranks outside the one "
                      "that StarPU-MPI was started on",
                      function);
    *collective =
        (struct collective){ .exchange = { .rank = visit.venue->rank, .size = visit.venue->size },
                             .venue = visit.venue };
    return RAMIFY_OK;
}

int collective_initial_rank(const struct collective *collective, int rank)
{
    return collective->venue->members[rank];
}

static void start_waiting_collectives(void *argument)
{
    struct venue *venue = argument;
    struct collective *collective;

    venue->named = true;
    while ((collective = venue->waiting) != NULL) {
        DL_DELETE(venue->waiting, collective);
        exchanger_start(backend.exchanger, &venue->space, &collective->exchange,
                        job_completion(&collective->job));
    }
}

static void ask_for_name(void *argument, struct completion done)
{
    static uint32_t names_made;
    struct venue *venue = argument;

    venue->space.id = (uint64_t)(backend.rank + 1) << 32 | names_made++;
    CHECK_MPI(
        MPI_Ibcast(&venue->space.id, 1, MPI_UINT64_T, 0, venue->comm,
                   mpi_requests_add(&backend.requests,
                                    (struct completion){ start_waiting_collectives, venue })));
    completion_run(done);
}

static void start(void *owner)
{
    struct collective *collective = owner;

    DL_APPEND(collective->venue->waiting, collective);
    if (collective->venue->named)
        start_waiting_collectives(collective->venue);
}

static void finish(void *owner)
{
    completion_run(((struct collective *)owner)->finished);
}

static void abandon(void *owner)
{
    struct collective *collective = owner;

    if (!collective->venue->named)
        log_fatal("StarPU-MPI is shutting down, but another rank never started the first exchange "
                  "on one of its communicators");
    exchanger_abandon(&collective->exchange);
}

/* The broadcast starts before this returns, in its place among the program's own collectives. */
void collective_start(struct collective *collective, struct completion finished, unsigned flags)
{
    static const struct job_type type = { start, finish, abandon, exchanger_report };

    if (!atomic_exchange(&collective->venue->asked_for_name, true))
        call(ask_for_name, collective->venue);
    collective->finished = finished;
    progress_submit(backend.progress, &collective->job, &type, collective, flags);
}

static void open_latch(void *latch)
{
    latch_open(latch);
}

void collective_run(struct collective *collective)
{
    struct latch finished;

    latch_init(&finished);
    collective_start(collective, (struct completion){ open_latch, &finished }, JOB_IS_AWAITED);
    progress_wait(backend.progress, &finished);
    latch_destroy(&finished);
}

const void *collective_delivery(const struct collective *collective, size_t position, size_t size)
{
    const ramify_message *message = &collective->exchange.deliveries[position].message;

    if (message->length != size)
        log_fatal("rank %d and this one disagree on whether to exchange or to fetch: ranks must "
                  "start their exchanges and fetches in the same order",
                  message->source);
    return message->data;
}
