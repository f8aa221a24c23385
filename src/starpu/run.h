/*
 * One run of StarPU-MPI, from its start until its endpoint has closed. Closing is collective, and
 * StarPU's shutdown is not, so a run may outlast the shutdown, and even the next start.
 */
#ifndef RAMIFY_STARPU_RUN_H
#define RAMIFY_STARPU_RUN_H

#include "endpoint/endpoint.h"

struct run;

/* Local, on the progress thread, which the run takes. It becomes the running backend. */
struct run *run_start(struct progress *progress, MPI_Comm comm, const struct options *options,
                      bool reserved_core);

/* The rest are for the thread that starts StarPU-MPI or shuts it down. */

/* If the other ranks have all come, though late, give the run a while to get its trees. */
void run_await_trees(struct run *run);

/* Collective: close it if it is open. See endpoint_close(). */
void run_close(struct run *run, void (*await_submitters)(void));

/* It has closed. */
void run_destroy(struct run *run);

/* Local, in place of those two. It must have no job left. */
void run_leave(struct run *run);

#endif
