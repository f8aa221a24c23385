/* Communicator handshakes, which tell a peer the sender's number for a communicator: see channel.h.
 * MPI keeps no order between them and the engine's traffic. For the progress thread. */
#ifndef RAMIFY_STARPU_COMM_HANDSHAKE_H
#define RAMIFY_STARPU_COMM_HANDSHAKE_H

#include <mpi.h>

#include "engine/engine.h"

/* No handshake carries this number. */
enum {
    UNNUMBERED = 0
};

/* In place of a number: the sender had no private communicator yet, and sends to this rank through
 * the communicator's own engine from then on. */
#define HANDSHAKE_DIRECT UINT64_MAX

/* With one rank of one communicator. None when zeroed. */
struct handshake {
    bool is_sent, sends_directly;
    uint64_t number;                /* from its handshake; UNNUMBERED until that comes */
    struct inbound *inbound;        /* while that is awaited */
    struct engine_receive *waiting; /* for it */
    struct engine *own_engine;      /* the communicator's, if it has one */

    int initial_rank;                 /* in this run of StarPU-MPI */
    uint64_t send_mark, receive_mark; /* see census.h */
};

/* Send the rank our handshake unless that has been done, and make `*done` wait for it to leave. */
void handshake_send(struct handshake *peer, MPI_Comm comm, int rank, uint64_t number,
                    struct completion *done);

/* Post the receive as soon as its engine and channel are known. */
void handshake_then_receive(struct handshake *peer, MPI_Comm comm, int rank,
                            struct engine_receive *receive);

/* Make `*done` wait for a handshake that is known to have been sent. One caller at a time. */
void handshake_take(struct handshake *peer, MPI_Comm comm, int rank, struct completion *done);

/* Collective: replace `*number` with rank 0's. Unlike a handshake between two ranks, it cannot
 * match a wildcard receive of the program's. `initial_ranks` is borrowed until `done`. */
void handshake_broadcast(uint64_t *number, MPI_Comm comm, const int initial_ranks[], int size,
                         struct completion done);

#endif
