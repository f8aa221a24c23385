/*
 * The program's communicators, carried over the private one. For the progress thread, unless noted.
 *
 * Ranks share no name for a communicator, and get no collective chance to agree on one. So a
 * sender numbers its communicators, and precedes its first message to a peer with a handshake:
 * the number, sent on the communicator itself. From then on (origin, number) names it in the
 * engine. An exchange needs one name on all ranks, so the first rank broadcasts its number.
 */
#ifndef RAMIFY_STARPU_COMM_CHANNEL_H
#define RAMIFY_STARPU_COMM_CHANNEL_H

#include <stdatomic.h>

#include <mpi.h>

#include "engine/engine.h"
#include "exchange/exchanger.h"

/* An exchange, which may have to wait for its communicator's name. */
struct channel_exchange {
    struct exchange *exchange;
    struct completion done;
    struct channel_exchange *prev, *next;
};

/* An attribute of its communicator: it dies with it, and outlives StarPU-MPI's shutdowns. */
struct channel {
    MPI_Comm comm;
    uint64_t number;
    bool is_inter;
    int rank;
    int size;                     /* of the remote group, for an intercommunicator */
    struct handshake *handshakes; /* by rank */
    struct foreign *own_link;     /* made when first needed */

    /* Relative to the initial communicator of one run of StarPU-MPI. */
    uint64_t run;
    bool is_initial;
    bool is_foreign;    /* some member is outside it */
    bool has_all_ranks; /* of it */
    int *initial_ranks;
    struct space space;
    atomic_bool is_naming_started; /* set by whoever is to call channel_name_space() */
    bool is_space_named;
    struct channel_exchange *queued; /* until it is */
};

void channels_start(MPI_Comm initial);

/* From any thread: a request was posted on it. Early data is taken there from now on, even though
 * that request may be far from ready. */
void channel_announce(MPI_Comm comm);

/* Also from a callback. */
struct channel *channel_of(MPI_Comm comm);

/* The engine on the communicator itself, or NULL if it needs none. */
struct engine *channel_own_engine(struct channel *channel);

/* The member's rank in the initial communicator, or MPI_UNDEFINED. */
int channel_initial_rank(const struct channel *channel, int rank);

/* As engine_send() and engine_receive(), with the communicator's ranks, which these overwrite. */
void channel_send(struct channel *channel, struct engine_message *message,
                  struct engine_recipient recipients[]);
void channel_receive(struct channel *channel, struct engine_receive *receive);

/* Collective, once in a run, on an intracommunicator that is neither initial nor foreign. Also
 * from a callback. */
void channel_name_space(struct channel *channel);

/* As exchanger_start(), once the space has its name. `start` is borrowed until its completion runs.
 */
void channel_start_exchange(struct channel *channel, struct channel_exchange *start);

/* Whether it is neither the initial communicator nor a foreign one. */
bool channel_needs_handshakes(const struct channel *channel);

/* A barrier on such a one, which also takes in the handshakes that were sent on it before. */
void channel_meet(struct channel *channel, struct completion done);

#endif
