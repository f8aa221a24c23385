/* How an endpoint closes. For any thread but the progress thread. */
#ifndef RAMIFY_ENDPOINT_SHUTDOWN_H
#define RAMIFY_ENDPOINT_SHUTDOWN_H

#include "endpoint/endpoint.h"

/*
 * Collective. Relay until no rank has anything in transit, abandon the jobs that are left, print
 * the statistics and release all but the progress thread. Does nothing to a closed endpoint.
 *
 * `await_submitters`, unless NULL, blocks until the work that callbacks began has submitted its
 * jobs.
 */
void endpoint_close(struct endpoint *endpoint, void (*await_submitters)(void));

/* Local. The owner has no job left and goes away: the endpoint calls it no more, and drops its
 * pollers. It goes on relaying until it is closed. */
void endpoint_disown(struct endpoint *endpoint);

#endif
