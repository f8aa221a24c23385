#include "starpu/comm/census.h"

#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "link/mpi_check.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"

enum {
    NOBODY = -1,
    WARNING_SECONDS = 2,
};

/* What one rank has started for another. */
struct claim {
    uint64_t communicators; /* on which it has sent */
    uint64_t broadcasts;
};

/* And what the other has seen of that. */
struct account {
    uint64_t communicators, broadcasts;
    uint64_t awaited_handshakes;
};

struct census {
    struct endpoint *endpoint;
    uint64_t run;
    struct claim *our_claims; /* both by rank */
    struct account *accounts;
    struct census_broadcast *broadcasts;
    uint64_t awaited, arrivals; /* handshakes and broadcasts */
    struct poller poller;

    /* One pass of the shutdown. */
    struct completion done;
    int any_awaits;
    struct claim *sent, *received;
    int straggler; /* NOBODY unless the pass is waiting for it */
    uint64_t arrivals_before;
    int64_t warning_time; /* 0 once it has been given */
};

/* The running backend's. An earlier one may still be answering other ranks. */
static struct census *current;

static void count_once(uint64_t *count, uint64_t *mark)
{
    *count += *mark != current->run;
    *mark = current->run;
}

void census_count_send(int rank, uint64_t *mark)
{
    count_once(&current->our_claims[rank].communicators, mark);
}

void census_count_receive(int rank, uint64_t *mark)
{
    count_once(&current->accounts[rank].communicators, mark);
}

void census_begin_handshake(int rank)
{
    current->accounts[rank].awaited_handshakes++;
    current->awaited++;
}

void census_end_handshake(int rank)
{
    current->accounts[rank].awaited_handshakes--;
    current->awaited--;
    current->arrivals++;
}

void census_begin_broadcast(struct census_broadcast *broadcast)
{
    for (int i = 0; i < broadcast->size; i++)
        current->our_claims[broadcast->members[i]].broadcasts++;
    DL_APPEND(current->broadcasts, broadcast);
    current->awaited++;
}

void census_end_broadcast(struct census_broadcast *broadcast)
{
    for (int i = 0; i < broadcast->size; i++)
        current->accounts[broadcast->members[i]].broadcasts++;
    DL_DELETE(current->broadcasts, broadcast);
    current->awaited--;
    current->arrivals++;
}

/* Any member may have to pass it on. */
static bool all_have_started(const struct census *census, const struct census_broadcast *broadcast)
{
    for (int i = 0; i < broadcast->size; i++) {
        int rank = broadcast->members[i];

        if (census->received[rank].broadcasts <= census->accounts[rank].broadcasts)
            return false;
    }
    return true;
}

static int find_straggler(const struct census *census)
{
    const struct census_broadcast *broadcast;

    for (int rank = 0; rank < census->endpoint->size; rank++)
        if (census->accounts[rank].awaited_handshakes > 0 &&
            census->received[rank].communicators > census->accounts[rank].communicators)
            return rank;
    DL_FOREACH (census->broadcasts, broadcast)
        if (all_have_started(census, broadcast))
            return broadcast->members[0];
    return NOBODY;
}

/* The counts also add up if the two ranks used different communicators. Nothing in MPI tells that
 * from a slow transport, so it gets a warning. */
static bool watch_for_arrival(void *argument)
{
    struct census *census = argument;

    if (census->straggler == NOBODY)
        return false;
    if (census->arrivals != census->arrivals_before) {
        census->straggler = NOBODY;
        completion_run(census->done);
        return true;
    }
    if (census->warning_time != 0 && monotonic_nanoseconds() > census->warning_time) {
        census->warning_time = 0;
        log_warning("the shutdown is waiting to learn which communicator rank %d has used: if it "
                    "is not the one on which this rank receives or exchanges, that wait never ends",
                    census->straggler);
    }
    return false;
}

static void compare_claims(void *argument)
{
    struct census *census = argument;

    census->straggler = find_straggler(census);
    free(census->sent);
    free(census->received);
    if (census->straggler == NOBODY) {
        completion_run(census->done);
        return;
    }
    census->arrivals_before = census->arrivals;
    census->warning_time = monotonic_nanoseconds() + (int64_t)WARNING_SECONDS * SECOND;
}

static void swap_claims(void *argument)
{
    struct census *census = argument;
    size_t size = (size_t)census->endpoint->size * sizeof(struct claim);

    if (!census->any_awaits) {
        completion_run(census->done);
        return;
    }
    census->sent = memcpy(allocate(size), census->our_claims, size);
    census->received = allocate(size);
    CHECK_MPI(MPI_Ialltoall(census->sent, sizeof(struct claim), MPI_BYTE, census->received,
                            sizeof(struct claim), MPI_BYTE, census->endpoint->comm,
                            mpi_requests_add(&census->endpoint->requests,
                                             (struct completion){ compare_claims, census })));
}

/* Nearly always nobody awaits anything, which spares the all-to-all. */
static void start_vote(void *argument, struct completion done)
{
    struct census *census = argument;

    census->done = done;
    census->any_awaits = census->awaited > 0;
    CHECK_MPI(MPI_Iallreduce(
        MPI_IN_PLACE, &census->any_awaits, 1, MPI_INT, MPI_LOR, census->endpoint->comm,
        mpi_requests_add(&census->endpoint->requests, (struct completion){ swap_claims, census })));
}

static void await_straggler(void *argument)
{
    struct census *census = argument;

    progress_call(census->endpoint->progress, start_vote, census);
}

struct census *census_create(struct endpoint *endpoint)
{
    static uint64_t runs;
    struct census *census = allocate(sizeof(*census));

    *census = (struct census){
        .endpoint = endpoint,
        .run = ++runs,
        .our_claims = allocate_zeroed((size_t)endpoint->size, sizeof(struct claim)),
        .accounts = allocate_zeroed((size_t)endpoint->size, sizeof(struct account)),
        .poller = { .poll = watch_for_arrival, .argument = census },
        .straggler = NOBODY,
    };
    progress_add_poller(endpoint->progress, &census->poller);
    endpoint->await_straggler = (struct completion){ await_straggler, census };
    current = census;
    return census;
}

void census_destroy(struct census *census)
{
    free(census->our_claims);
    free(census->accounts);
    free(census);
}
