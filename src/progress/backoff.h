/* What the progress thread does after a round in which nothing happened. */
#ifndef RAMIFY_PROGRESS_BACKOFF_H
#define RAMIFY_PROGRESS_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum backoff_step {
    BACKOFF_SPIN,
    BACKOFF_YIELD,
    BACKOFF_NAP,
};

/* Starts zeroed but for `own_core`. */
struct backoff {
    bool own_core;
    bool quiet, napped;
    int64_t quiet_since;
};

void backoff_reset(struct backoff *backoff);

/* Sets the deadline for a nap. `now` is from monotonic_nanoseconds(). */
enum backoff_step backoff_next(struct backoff *backoff, int64_t now, bool in_transit,
                               struct timespec *deadline);

#endif
