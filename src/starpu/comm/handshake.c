#include "starpu/comm/handshake.h"

#include <stdlib.h>

#include <starpu_mpi.h>
#include <utlist.h>

#include "link/mpi_check.h"
#include "starpu/backend.h"
#include "starpu/comm/census.h"
#include "util/countdown.h"
#include "util/log.h"
#include "util/memory.h"

/* A completion that also waits for handshakes. */
struct postponed {
    struct countdown countdown;
    uint64_t number; /* for those that leave; their communicator may be freed before they have */
};

struct inbound {
    struct job job;
    struct handshake *peer;
    uint64_t number;
    struct completion taken;
};

/* `*done` must then be run once more. */
static struct postponed *postpone(struct completion *done, uint64_t number)
{
    if (done->function != countdown_finish_part) {
        struct postponed *postponed = allocate(sizeof(*postponed));

        *postponed = (struct postponed){ countdown_to(*done), number };
        *done = (struct completion){ countdown_finish_part, postponed };
    }
    *done = countdown_add(done->argument);
    return done->argument;
}

void handshake_send(struct handshake *peer, MPI_Comm comm, int rank, uint64_t number,
                    struct completion *done)
{
    census_count_send(peer->initial_rank, &peer->send_mark);
    if (peer->is_sent)
        return;

    const struct postponed *postponed = postpone(done, number);

    peer->is_sent = true;
    peer->sends_directly = number == HANDSHAKE_DIRECT;
    CHECK_MPI(MPI_Isend(&postponed->number, 1, MPI_UINT64_T, rank,
                        starpu_mpi_get_communication_tag(), comm,
                        mpi_requests_add(&backend.endpoint->requests, *done)));
}

static void post(const struct handshake *peer, struct engine_receive *receive)
{
    if (peer->number != HANDSHAKE_DIRECT) {
        receive->channel = peer->number;
        receive->origin = peer->initial_rank;
        endpoint_receive(backend.endpoint, receive);
    } else if (peer->own_engine != NULL) {
        engine_receive(peer->own_engine, receive);
    } else {
        log_fatal("rank %d sent on this communicator in an earlier run of StarPU-MPI, in which "
                  "nothing was received on it",
                  receive->origin);
    }
}

static void post_waiting_receives(struct handshake *peer)
{
    struct engine_receive *receive;

    while ((receive = peer->waiting) != NULL) {
        DL_DELETE(peer->waiting, receive);
        census_count_receive(peer->initial_rank, &peer->receive_mark);
        post(peer, receive);
    }
}

static void read_handshake(void *argument)
{
    struct inbound *inbound = argument;

    inbound->peer->number = inbound->number;
    inbound->peer->inbound = NULL;
    census_end_handshake(inbound->peer->initial_rank);
    post_waiting_receives(inbound->peer);
    completion_run(inbound->taken);
    free(inbound);
}

/* It is read in a job, so that a shutdown sees that something has started. */
static void handshake_arrived(void *argument)
{
    static const struct job_type type = { .start = read_handshake };
    struct inbound *inbound = argument;

    progress_submit(backend.progress, &inbound->job, &type, inbound, 0);
}

static void listen_for_handshake(struct handshake *peer, MPI_Comm comm, int rank)
{
    if (peer->inbound != NULL)
        return;
    peer->inbound = allocate(sizeof(*peer->inbound));
    *peer->inbound = (struct inbound){ .peer = peer };
    census_begin_handshake(peer->initial_rank);
    CHECK_MPI(MPI_Irecv(&peer->inbound->number, 1, MPI_UINT64_T, rank,
                        starpu_mpi_get_communication_tag(), comm,
                        mpi_requests_add(&backend.endpoint->requests,
                                         (struct completion){ handshake_arrived, peer->inbound })));
}

void handshake_then_receive(struct handshake *peer, MPI_Comm comm, int rank,
                            struct engine_receive *receive)
{
    DL_APPEND(peer->waiting, receive);
    if (peer->number != UNNUMBERED)
        post_waiting_receives(peer);
    else
        listen_for_handshake(peer, comm, rank);
}

void handshake_take(struct handshake *peer, MPI_Comm comm, int rank, struct completion *done)
{
    if (peer->number != UNNUMBERED)
        return;
    listen_for_handshake(peer, comm, rank);
    postpone(done, UNNUMBERED);
    peer->inbound->taken = *done;
}

struct broadcast {
    struct census_broadcast entry;
    struct completion done;
};

static void broadcast_ended(void *argument)
{
    struct broadcast *broadcast = argument;

    census_end_broadcast(&broadcast->entry);
    completion_run(broadcast->done);
    free(broadcast);
}

void handshake_broadcast(uint64_t *number, MPI_Comm comm, const int initial_ranks[], int size,
                         struct completion done)
{
    struct broadcast *broadcast = allocate(sizeof(*broadcast));

    *broadcast = (struct broadcast){ { .members = initial_ranks, .size = size }, done };
    census_begin_broadcast(&broadcast->entry);
    CHECK_MPI(MPI_Ibcast(number, 1, MPI_UINT64_T, 0, comm,
                         mpi_requests_add(&backend.endpoint->requests,
                                          (struct completion){ broadcast_ended, broadcast })));
}
