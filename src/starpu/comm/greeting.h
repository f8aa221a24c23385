/* Greetings, which tell a peer the sender's number for a communicator: see channel.h. MPI keeps no
 * order between them and the engine's traffic. For the progress thread, unless noted. */
#ifndef RAMIFY_STARPU_COMM_GREETING_H
#define RAMIFY_STARPU_COMM_GREETING_H

#include <mpi.h>

#include "engine/engine.h"

/* No greeting carries this number. */
enum {
    UNNUMBERED = 0
};

/* With one rank of one communicator. None when zeroed. */
struct acquaintance {
    bool greeted;
    uint64_t number;                /* from its greeting; UNNUMBERED until that comes */
    struct inbound *inbound;        /* while that is awaited */
    struct engine_receive *waiting; /* for it */
};

/* Greet the rank unless that has been done, and make `*done` wait for the greeting to leave. */
void greeting_send(struct acquaintance *peer, MPI_Comm comm, int rank, uint64_t number,
                   struct completion *done);

/* Post the receive in the backend's engine as soon as its channel is known. */
void greeting_then_receive(struct acquaintance *peer, MPI_Comm comm, int rank,
                           struct engine_receive *receive);

/* Make `*done` wait for a greeting that is known to have been sent. One caller at a time. */
void greeting_take(struct acquaintance *peer, MPI_Comm comm, int rank, struct completion *done);

/* At shutdown, from another thread: give the greetings that receives await some seconds to come.
 * Nothing tells a slow one from one that was never sent. */
void greetings_await_stragglers(void);

#endif
