/* A rank's turn in an exchange over one of the program's communicators. From any thread. */
#ifndef RAMIFY_STARPU_TURN_H
#define RAMIFY_STARPU_TURN_H

#include <mpi.h>

#include "exchange/exchange.h"
#include "progress/progress.h"

struct turn {
    struct exchange exchange;
    MPI_Comm comm;

    /* turn.c's */
    struct venue *venue;
    struct job job;
    struct completion finished;
    struct turn *prev, *next;
};

/* Local. Fills in the exchange's rank and size, or logs why the communicator cannot be used. */
ramify_status turn_prepare(struct turn *turn, const char *function, MPI_Comm comm);

/* Collective. `finished` runs as a job's `finish`, with these flags. */
void turn_start(struct turn *turn, struct completion finished, unsigned flags);

/* Start it, and block until it has finished. Not on the progress thread. */
void turn_run(struct turn *turn);

#endif
