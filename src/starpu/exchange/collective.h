/* A rank's part in an exchange over one of the program's communicators. From any thread. */
#ifndef RAMIFY_STARPU_EXCHANGE_COLLECTIVE_H
#define RAMIFY_STARPU_EXCHANGE_COLLECTIVE_H

#include <mpi.h>

#include "progress/operation.h"
#include "starpu/comm/channel.h"

struct collective {
    struct exchange exchange;

    /* collective.c's */
    struct channel *channel;
    struct channel_exchange start;
    struct completion finished;
};

/* Local. Fills in the exchange's rank and size, or logs why the communicator cannot be used. */
ramify_status collective_prepare(struct collective *collective, const char *function,
                                 MPI_Comm comm);

/* A rank's number in the initial communicator. Until the collective has finished. */
int collective_initial_rank(const struct collective *collective, int rank);

/* Collective. It becomes the operation's job, with these flags and `finished` as its `finish`. */
void collective_start(struct collective *collective, struct operation *operation,
                      struct completion finished, unsigned flags);

/* Start it, and block until it has finished. Not on the progress thread. */
void collective_run(struct collective *collective);

/* What a delivery holds. Ends the job unless it has this size, as its sender is then in a
 * collective of another kind. */
const void *collective_delivery(const struct collective *collective, size_t position, size_t size);

#endif
