#include "endpoint/late_start.h"

#include <stdlib.h>

#include "endpoint/connection.h"
#include "endpoint/statistics.h"
#include "link/mpi_check.h"
#include "link/mpi_link.h"
#include "progress/thread.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"

enum {
    WARNING_SECONDS = 10,

    /* An endpoint that is still closing must not take the packets of the next. */
    FIRST_TAG_FROM_TOP = 45,
    TAGS = 2,
    GENERATIONS = 64,
};

struct late_start {
    struct endpoint *endpoint;
    struct endpoint_start start;
    struct meeting *meeting;
    int64_t began_at;
    bool has_warned;

    pthread_t connector;
    struct connection connection;
    atomic_bool is_connected;
    uint64_t *sent, *expected; /* by rank: headers through the former engine */
    bool has_counts;
};

#ifdef OPEN_MPI
/* Open MPI sends with the caller's tag, which a wildcard receive of the program's could take. A
 * negative one is safe, but only this function accepts it. Its collectives leave -2 to -6 free. */
int ompi_comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *created);
#define CREATE_GROUP(comm, group, tag, created) \
    ompi_comm_create_group(comm, group, -2 - (tag) % 5, created)
#else
#define CREATE_GROUP MPI_Comm_create_group
#endif

static int first_tag_from_top(const struct endpoint_start *start)
{
    return FIRST_TAG_FROM_TOP + TAGS * (int)(start->generation % GENERATIONS);
}

/* Unlike a duplicate, this needs no place among the program's collectives. */
static MPI_Comm create_private(const struct endpoint_start *start)
{
    MPI_Group group;
    MPI_Comm private;

    CHECK_MPI(MPI_Comm_group(start->comm, &group));
    CHECK_MPI(CREATE_GROUP(start->comm, group, first_tag_from_top(start), &private));
    CHECK_MPI(MPI_Group_free(&group));
    return private;
}

static void note_counts(void *argument)
{
    ((struct late_start *)argument)->has_counts = true;
}

/* Sends take the new engine at once. Receives follow when the old one has had all its headers. */
static void change_engine(struct late_start *late)
{
    struct endpoint *endpoint = late->endpoint;

    pthread_join(late->connector, NULL);
    late->sent = allocate_zeroed((size_t)endpoint->size, sizeof(*late->sent));
    late->expected = allocate_zeroed((size_t)endpoint->size, sizeof(*late->expected));
    engine_count_headers(endpoint->engine, late->sent);
    connection_install(&late->connection, endpoint);
    CHECK_MPI(MPI_Ialltoall(
        late->sent, 1, MPI_UINT64_T, late->expected, 1, MPI_UINT64_T, endpoint->comm,
        mpi_requests_add(&endpoint->requests, (struct completion){ note_counts, late })));
}

/* These calls block, and a rank may need this one's direct sends before it can join them. Open MPI
 * even holds them up while the program makes a communicator, so no rank changes engines until all
 * are through. */
static void *connect_ranks(void *argument)
{
    struct late_start *late = argument;

    thread_set_up("ramify-connect");
    late->connection =
        connection_make(create_private(&late->start), late->endpoint, late->start.reserved_core);
    late->start.connected(late->connection.comm);
    late->endpoint->stage = ENDPOINT_CHANGES;
    CHECK_MPI(MPI_Barrier(late->connection.comm));
    late->is_connected = true;
    return NULL;
}

static void end(struct late_start *late)
{
    endpoint_note_started(late->endpoint);
    free(late->sent);
    free(late->expected);
    free(late->meeting);
    free(late);
}

static double age_of(const struct late_start *late)
{
    return (double)(monotonic_nanoseconds() - late->began_at) / SECOND;
}

static bool await_ranks(struct late_start *late)
{
    struct endpoint *endpoint = late->endpoint;

    if (!meeting_has_ended(late->meeting)) {
        if (!late->has_warned && age_of(late) > WARNING_SECONDS) {
            late->has_warned = true;
            log_warning("after %d s, some ranks have not started StarPU-MPI on Ramify. If they run "
                        "on the stock backend, the job will hang: every rank must run on Ramify",
                        WARNING_SECONDS);
        }
        return false;
    }
    if (late->meeting->holds[MEETING_IS_MULTIPLE]) {
        endpoint->stage = ENDPOINT_CONNECTS;
        thread_start(&late->connector, connect_ranks, late);
    } else {
        endpoint->is_multiple = false;
        connection_warn(endpoint);
        end(late);
    }
    return true;
}

static bool poll_start(void *argument)
{
    struct late_start *late = argument;
    struct endpoint *endpoint = late->endpoint;

    if (endpoint->stage == ENDPOINT_AWAITS_RANKS)
        return await_ranks(late);
    if (late->is_connected && late->sent == NULL)
        change_engine(late);
    if (!late->has_counts || !engine_has_headers(endpoint->former, late->expected))
        return false;
    end(late);
    return true;
}

static void report_start(void *argument, struct report *report)
{
    const struct late_start *late = argument;

    report_collective(report,
                      late->endpoint->stage == ENDPOINT_AWAITS_RANKS
                          ? "the start of StarPU-MPI on some ranks, which may be late or may not "
                            "run on Ramify"
                          : "the making of Ramify's communicator",
                      age_of(late));
}

void late_start_begin(struct endpoint *endpoint, struct meeting *meeting,
                      const struct endpoint_start *start)
{
    struct late_start *late = allocate(sizeof(*late));
    struct link *link = mpi_link_create_borrowed(start->comm, first_tag_from_top(start));

    *late = (struct late_start){ .endpoint = endpoint,
                                 .start = *start,
                                 .meeting = meeting,
                                 .began_at = monotonic_nanoseconds() };
    endpoint->started_late = true;
    endpoint->borrows_comm = true;
    endpoint->comm = start->comm;
    endpoint->late_start =
        (struct poller){ .poll = poll_start, .report = report_start, .argument = late };
    statistics_open(endpoint); /* another rank may want them */
    endpoint_set_engine(endpoint,
                        engine_create(link, &(struct engine_setup){ .counters = &endpoint->counters,
                                                                    .tally = endpoint->tally }),
                        (struct progress_settings){
                            .listens_always = endpoint->is_multiple,
                            .watchdog = endpoint->options.watchdog,
                            .report_signal = endpoint->options.report_signal,
                        });
}
