/*
 * One rank's part in a job: an engine on a private communicator, driven by a progress thread.
 * startup.h opens one, and shutdown.h closes it.
 */
#ifndef RAMIFY_ENDPOINT_ENDPOINT_H
#define RAMIFY_ENDPOINT_ENDPOINT_H

#include <stdatomic.h>

#include <mpi.h>

#include "endpoint/device_access.h"
#include "endpoint/finalization.h"
#include "endpoint/other_pollers.h"
#include "endpoint/switches.h"
#include "engine/engine.h"
#include "exchange/exchanger.h"
#include "link/mpi_requests.h"
#include "progress/progress.h"
#include "util/options.h"

/* Only an endpoint whose ranks start at different times passes through the first three. */
enum endpoint_stage {
    ENDPOINT_AWAITS_RANKS, /* it sends directly, over the program's communicator */
    ENDPOINT_CONNECTS,     /* all have started, and make the private one */
    ENDPOINT_CHANGES,      /* some may be sending over that one */
    ENDPOINT_STARTED,
};

struct endpoint {
    struct progress *progress;
    struct options options;
    int rank, size;
    _Atomic enum endpoint_stage stage;
    bool serves_starpu, started_late;
    atomic_bool borrows_comm; /* it still uses the program's */
    atomic_bool is_multiple;  /* no rank is known to lack MPI_THREAD_MULTIPLE */
    atomic_bool relays;       /* none does, and the communicator is private */
    atomic_bool closed; /* the ranks have agreed to stop: nothing more may be sent or received */

    /* Zero unless the owner sets it, on all ranks. Each pass of a shutdown runs it, to wait for
     * what travels outside the engine. */
    struct completion await_straggler;

    /* For the progress thread only. */
    MPI_Comm comm;
    bool owns_comm;
    int *hosts; /* by rank: the lowest rank on its host; NULL on the program's communicator */
    struct switch_names names;
    struct fabric *fabric; /* NULL without switches */
    struct engine *engine;
    struct engine *former; /* the one on the program's communicator, while it has messages */
    struct exchanger *exchanger;
    struct engine_counters counters;
    struct tally *tally;           /* may be NULL without statistics */
    struct mpi_requests requests;  /* polled beside the engine */
    struct engine_program program; /* what its owner knows; zero until that sets it */
    struct device_access access;
    struct other_pollers other_pollers;
    struct progress_settings settings;
    unsigned waivers;
    struct start_waiter *start_waiters;
    struct poller poller;
    struct poller late_start; /* until it has started */
    bool is_disowned;
    struct finalization *finalization; /* NULL if its owner sees to that */
};

/* On the progress thread. */

/* The endpoint has no engine yet. */
void endpoint_init(struct endpoint *endpoint, struct progress *progress, MPI_Comm comm,
                   const struct options *options);

/* From now on, send through this engine. An earlier one becomes the former. */
void endpoint_set_engine(struct endpoint *endpoint, struct engine *engine,
                         struct progress_settings settings);

/* The former engine has had all its headers. */
void endpoint_note_started(struct endpoint *endpoint);

/* `done` runs at once if the endpoint has started. */
void endpoint_when_started(struct endpoint *endpoint, struct completion done);

/* As engine_receive(), for a message that may come through either engine. */
void endpoint_receive(struct endpoint *endpoint, struct engine_receive *receive);

/* Once, and local: let the engine take buffers on a device. `pinning` is as in
 * device_access_open(). */
void endpoint_use_device(struct endpoint *endpoint, struct device pinning);

/* The rest block, and are for any thread but the progress thread. Each returns after the jobs that
 * completed meanwhile have finished. */

void endpoint_await_start(struct endpoint *endpoint);

/* See engine_flush() and engine_fence(). The engine is another that this thread drives, or NULL for
 * the endpoint's own. */
void endpoint_flush(struct endpoint *endpoint, struct engine *engine, const bool listeners[]);
void endpoint_fence(struct endpoint *endpoint, struct engine *engine, const bool listeners[]);

/* See engine_waive_limit(). */
void endpoint_waive_limit(struct endpoint *endpoint, bool waive);

/* A barrier during which relaying goes on. */
void endpoint_barrier(struct endpoint *endpoint, MPI_Comm comm);

#endif
