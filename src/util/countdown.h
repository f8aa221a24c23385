/* A completion that waits for several others. For one thread at a time. */
#ifndef RAMIFY_UTIL_COUNTDOWN_H
#define RAMIFY_UTIL_COUNTDOWN_H

#include "util/completion.h"

/* It is the first member of a block from allocate(), which is freed after `done` has run. */
struct countdown {
    unsigned unfinished;
    struct completion done;
};

/* With one part to finish, which is the caller's. */
static inline struct countdown countdown_to(struct completion done)
{
    return (struct countdown){ 1, done };
}

/* Add a part, and return the completion that finishes it. */
struct completion countdown_add(struct countdown *countdown);

void countdown_finish_part(void *countdown);

#endif
