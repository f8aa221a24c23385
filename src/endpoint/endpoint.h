/* One rank's part in a job: an engine on a private communicator, driven by a progress thread. */
#ifndef RAMIFY_ENDPOINT_ENDPOINT_H
#define RAMIFY_ENDPOINT_ENDPOINT_H

#include <stdatomic.h>

#include <mpi.h>

#include "endpoint/device_access.h"
#include "endpoint/finalization.h"
#include "endpoint/other_pollers.h"
#include "engine/engine.h"
#include "exchange/exchanger.h"
#include "link/mpi_requests.h"
#include "progress/progress.h"
#include "util/options.h"

struct endpoint {
    struct progress *progress;
    struct options options;
    MPI_Comm comm;
    int rank, size;
    int *hosts;         /* by rank: the lowest rank on its host */
    bool relays;        /* every rank has MPI_THREAD_MULTIPLE */
    atomic_bool closed; /* the ranks have agreed to stop: nothing more may be sent or received */

    /* NULL unless the owner sets it, on all ranks. Each pass of a shutdown calls it, to wait for
     * what travels outside the engine. */
    void (*await_straggler)(void);

    /* For the progress thread only. */
    struct engine *engine;
    struct exchanger *exchanger;
    struct engine_counters counters;
    struct tally *tally;           /* NULL without statistics */
    struct mpi_requests requests;  /* polled beside the engine */
    struct engine_program program; /* what its owner knows; zero until that sets it */
    struct device_access access;
    struct other_pollers other_pollers;
    struct poller poller;
    struct finalization *finalization;
};

/* Collective, on the progress thread. `reserved_core`: see placement_has_own_core(). If the program
 * finalises MPI with the endpoint open, that closes it. */
void endpoint_open(struct endpoint *endpoint, struct progress *progress, MPI_Comm comm,
                   const struct options *options, bool reserved_core);

/* Once, on the progress thread, and local: let the engine take buffers on a device. `pinning` is as
 * in device_access_open(). */
void endpoint_use_device(struct endpoint *endpoint, struct device pinning);

/* The rest block, and are for any thread but the progress thread. Each returns after the jobs that
 * completed meanwhile have finished. */

/* See engine_flush() and engine_fence(); the engine is any that this thread drives. */
void endpoint_flush(struct endpoint *endpoint, struct engine *engine, const bool listeners[]);
void endpoint_fence(struct endpoint *endpoint, struct engine *engine, const bool listeners[]);

/* See engine_waive_limit(). */
void endpoint_waive_limit(struct endpoint *endpoint, bool waive);

/* A barrier during which relaying goes on. */
void endpoint_barrier(struct endpoint *endpoint, MPI_Comm comm);

/*
 * Collective. Relay until no rank has anything in transit, abandon the jobs that are left, print
 * the statistics and release all but the progress thread. Does nothing to a closed endpoint.
 *
 * `await_submitters`, unless NULL, blocks until the work that callbacks began has submitted its
 * jobs.
 */
void endpoint_close(struct endpoint *endpoint, void (*await_submitters)(void));

#endif
