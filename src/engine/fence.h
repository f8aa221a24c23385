/* Everything that is sure to end as long as the ranks advance, and the fences that wait for it. */
#ifndef RAMIFY_ENGINE_FENCE_H
#define RAMIFY_ENGINE_FENCE_H

#include <stdbool.h>

#include "util/completion.h"

struct transit;

/* Whether it can end with the help of the flagged ranks alone. */
typedef bool transit_test(const struct transit *transit, const bool listeners[]);

/* Part of whatever is in transit. */
struct transit {
    struct transit *prev, *next;
    transit_test *can_end; /* NULL in a fence */
};

/* Empty when zeroed. */
struct transits {
    struct transit *list; /* oldest first */
    unsigned fences;
};

/* For what depends only on ranks that have something to send, and thus advance. */
transit_test transit_always_ends;

void transit_begin(struct transits *transits, struct transit *transit, transit_test *can_end);

/* Run the owner's own completion first, so that it precedes those of the fences behind it. */
void transit_end(struct transits *transits, struct transit *transit);

/* As engine_fence(). */
void fence_start(struct transits *transits, const bool listeners[], struct completion done);

#endif
