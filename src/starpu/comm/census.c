#include "starpu/comm/census.h"

#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "link/mpi_check.h"
#include "starpu/backend.h"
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

static uint64_t run;
static struct claim *our_claims; /* both by rank */
static struct account *accounts;
static struct census_broadcast *broadcasts;
static uint64_t awaited, arrivals; /* handshakes and broadcasts */

struct census {
    struct completion done;
    int any_awaits;
    struct claim *sent, *received;

    int straggler;
    uint64_t arrivals;
    int64_t warning_time; /* 0 once it has been given */
};

static struct census *waiting;

static void count_once(uint64_t *count, uint64_t *mark)
{
    *count += *mark != run;
    *mark = run;
}

void census_count_send(int rank, uint64_t *mark)
{
    count_once(&our_claims[rank].communicators, mark);
}

void census_count_receive(int rank, uint64_t *mark)
{
    count_once(&accounts[rank].communicators, mark);
}

void census_begin_handshake(int rank)
{
    accounts[rank].awaited_handshakes++;
    awaited++;
}

void census_end_handshake(int rank)
{
    accounts[rank].awaited_handshakes--;
    awaited--;
    arrivals++;
}

void census_begin_broadcast(struct census_broadcast *broadcast)
{
    for (int i = 0; i < broadcast->size; i++)
        our_claims[broadcast->members[i]].broadcasts++;
    DL_APPEND(broadcasts, broadcast);
    awaited++;
}

void census_end_broadcast(struct census_broadcast *broadcast)
{
    for (int i = 0; i < broadcast->size; i++)
        accounts[broadcast->members[i]].broadcasts++;
    DL_DELETE(broadcasts, broadcast);
    awaited--;
    arrivals++;
}

/* Any member may have to pass it on. */
static bool all_have_started(const struct census_broadcast *broadcast, const struct claim claims[])
{
    for (int i = 0; i < broadcast->size; i++) {
        int rank = broadcast->members[i];

        if (claims[rank].broadcasts <= accounts[rank].broadcasts)
            return false;
    }
    return true;
}

static int find_straggler(const struct claim claims[])
{
    const struct census_broadcast *broadcast;

    for (int rank = 0; rank < backend.size; rank++)
        if (accounts[rank].awaited_handshakes > 0 &&
            claims[rank].communicators > accounts[rank].communicators)
            return rank;
    DL_FOREACH (broadcasts, broadcast)
        if (all_have_started(broadcast, claims))
            return broadcast->members[0];
    return NOBODY;
}

/* The counts also add up if the two ranks used different communicators. Nothing in MPI tells that
 * from a slow transport, so it gets a warning. */
static bool watch_for_arrival(void *unused)
{
    struct census *census = waiting;

    (void)unused;
    if (census == NULL)
        return false;
    if (arrivals != census->arrivals) {
        waiting = NULL;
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

    census->straggler = find_straggler(census->received);
    free(census->sent);
    free(census->received);
    if (census->straggler == NOBODY) {
        completion_run(census->done);
        return;
    }
    census->arrivals = arrivals;
    census->warning_time = monotonic_nanoseconds() + (int64_t)WARNING_SECONDS * SECOND;
    waiting = census;
}

static void swap_claims(void *argument)
{
    struct census *census = argument;
    size_t size = (size_t)backend.size * sizeof(struct claim);

    if (!census->any_awaits) {
        completion_run(census->done);
        return;
    }
    census->sent = memcpy(allocate(size), our_claims, size);
    census->received = allocate(size);
    CHECK_MPI(MPI_Ialltoall(
        census->sent, sizeof(struct claim), MPI_BYTE, census->received, sizeof(struct claim),
        MPI_BYTE, backend.comm,
        mpi_requests_add(&backend.requests, (struct completion){ compare_claims, census })));
}

/* Nearly always nobody awaits anything, which spares the all-to-all. */
static void start_vote(void *argument, struct completion done)
{
    struct census *census = argument;

    *census = (struct census){ .done = done, .any_awaits = awaited > 0 };
    CHECK_MPI(MPI_Iallreduce(
        MPI_IN_PLACE, &census->any_awaits, 1, MPI_INT, MPI_LOR, backend.comm,
        mpi_requests_add(&backend.requests, (struct completion){ swap_claims, census })));
}

void census_await_straggler(void)
{
    struct census census;

    progress_call(backend.progress, start_vote, &census);
}

void census_start(void)
{
    static struct poller poller = { .poll = watch_for_arrival };

    run++;
    our_claims = allocate_zeroed((size_t)backend.size, sizeof(*our_claims));
    accounts = allocate_zeroed((size_t)backend.size, sizeof(*accounts));
    progress_add_poller(backend.progress, &poller);
}

void census_stop(void)
{
    free(our_claims);
    free(accounts);
}
