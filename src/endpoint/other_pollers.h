/*
 * Whether the program is waiting in MPI, or on another endpoint. Such a wait can be part of a
 * deadlock, and an engine cannot see it.
 */
#ifndef RAMIFY_ENDPOINT_OTHER_POLLERS_H
#define RAMIFY_ENDPOINT_OTHER_POLLERS_H

#include <stdbool.h>

/* One endpoint's, for its progress thread. */
struct other_pollers {
    unsigned polls_seen;
    bool has_jobs;
};

void other_pollers_watch(struct other_pollers *pollers);
void other_pollers_unwatch(struct other_pollers *pollers);

/* Since the last call. Where MPI cannot tell, the answer is yes. `has_jobs` is what the other
 * endpoints get to know of this one. */
bool other_pollers_were_seen(struct other_pollers *pollers, bool has_jobs);

#endif
