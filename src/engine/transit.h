/* Everything that is sure to end as long as the ranks advance, oldest first. Fences wait on it. */
#ifndef RAMIFY_ENGINE_TRANSIT_H
#define RAMIFY_ENGINE_TRANSIT_H

#include "engine/state.h"

struct transit;

/* Whether it can end with the help of the flagged ranks alone. */
typedef bool transit_test(const struct transit *transit, const bool listeners[]);

/* Part of whatever is in transit. */
struct transit {
    struct transit *prev, *next;
    transit_test *can_end; /* NULL in a fence */
};

void transit_begin(struct engine *engine, struct transit *transit, transit_test *can_end);

/* Run the owner's own completion first, so that it precedes those of the fences behind it. */
void transit_end(struct engine *engine, struct transit *transit);

#endif
