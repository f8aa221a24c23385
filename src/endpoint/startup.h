/* How an endpoint opens. On the progress thread. */
#ifndef RAMIFY_ENDPOINT_STARTUP_H
#define RAMIFY_ENDPOINT_STARTUP_H

#include "endpoint/endpoint.h"

/* Collective. If the program finalises MPI with the endpoint open, that closes it. */
void endpoint_open(struct endpoint *endpoint, struct progress *progress, MPI_Comm comm,
                   const struct options *options);

struct endpoint_start {
    MPI_Comm comm;       /* kept for as long as the endpoint's `borrows_comm` says */
    unsigned generation; /* how many endpoints were started on it before */
    bool reserved_core;  /* see placement_has_own_core() */

    /* Runs on every rank, on some thread, once there is a private communicator. */
    void (*connected)(MPI_Comm comm);
};

/* Local. Unless all ranks are in this call together, the endpoint starts late, and sends directly
 * until they have all made it. Its owner must close it before MPI is finalised. */
void endpoint_start(struct endpoint *endpoint, struct progress *progress,
                    const struct options *options, const struct endpoint_start *start);

#endif
