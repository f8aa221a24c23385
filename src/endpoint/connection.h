/* What the ranks settle together, on their private communicator, and the engine that follows. */
#ifndef RAMIFY_ENDPOINT_CONNECTION_H
#define RAMIFY_ENDPOINT_CONNECTION_H

#include "endpoint/calibration.h"
#include "endpoint/endpoint.h"

struct connection {
    MPI_Comm comm;
    int *hosts;
    struct fabric *fabric;
    bool relays, owns_core;
    bool stats, link_stats;
    uint64_t least_early_limit;
    struct calibration measured;
};

/* Collective and blocking, on the progress thread or one that is bound like it. It takes the
 * communicator. `reserved_core`: see placement_has_own_core(). */
struct connection connection_make(MPI_Comm comm, const struct endpoint *endpoint,
                                  bool reserved_core);

/* Local, on the progress thread. The endpoint takes what the connection holds. */
void connection_install(const struct connection *connection, struct endpoint *endpoint);

/* Once for the job, on rank 0. */
void connection_warn(const struct endpoint *endpoint);

#endif
