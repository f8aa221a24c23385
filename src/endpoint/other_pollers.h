/*
 * Whether anything but one progress thread is polling MPI, as a program does while it waits in an
 * MPI call of its own. Such a wait can be part of a deadlock, and the engine cannot see it.
 */
#ifndef RAMIFY_ENDPOINT_OTHER_POLLERS_H
#define RAMIFY_ENDPOINT_OTHER_POLLERS_H

#include "progress/progress.h"

/* Calls nest, one pair for each endpoint. */
void other_pollers_watch(const struct progress *progress);
void other_pollers_unwatch(void);

/* Since the last call. Where MPI cannot tell, or several endpoints are open, the answer is yes. */
bool other_pollers_were_seen(const struct progress *progress);

#endif
