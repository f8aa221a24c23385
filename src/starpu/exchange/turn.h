/* A rank's turn in an exchange over one of the program's communicators. From any thread. */
#ifndef RAMIFY_STARPU_EXCHANGE_TURN_H
#define RAMIFY_STARPU_EXCHANGE_TURN_H

#include <mpi.h>

#include "exchange/exchange.h"
#include "progress/progress.h"

struct turn {
    struct exchange exchange;

    /* turn.c's */
    struct venue *venue;
    struct job job;
    struct completion finished;
    struct turn *prev, *next;
};

/* Local. Fills in the exchange's rank and size, or logs why the communicator cannot be used. */
ramify_status turn_prepare(struct turn *turn, const char *function, MPI_Comm comm);

/* A rank's number in the initial communicator. Until the turn has finished. */
int turn_initial_rank(const struct turn *turn, int rank);

/* Collective. `finished` runs as a job's `finish`, with these flags. */
void turn_start(struct turn *turn, struct completion finished, unsigned flags);

/* Start it, and block until it has finished. Not on the progress thread. */
void turn_run(struct turn *turn);

/* What a delivery holds. Ends the job unless it has this size, as its sender is then in a turn of
 * another kind. */
const void *turn_delivery(const struct turn *turn, size_t position, size_t size);

#endif
