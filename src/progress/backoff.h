/* What a thread does after a step in which nothing happened. */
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

/* What one thread's yields have cost it. Starts zeroed. */
struct yield_record {
    int64_t shunned_until;
    unsigned dear_streak;
};

/* False for a while after yields have kept losing the core to threads that do not give it back. */
bool yield_is_cheap(const struct yield_record *record, int64_t now);

void yield_note(struct yield_record *record, int64_t start, int64_t end);

/* Yields the core and notes the cost. */
void yield_core(struct yield_record *record);

/* The dedicated thread's. Starts zeroed but for `own_core`. */
struct backoff {
    bool own_core;
    bool quiet, napped;
    int64_t quiet_since;
    struct yield_record yields;
};

void backoff_reset(struct backoff *backoff);

/* Sets the deadline for a nap. `now` is from monotonic_nanoseconds(). */
enum backoff_step backoff_next(struct backoff *backoff, int64_t now, bool in_transit,
                               struct timespec *deadline);

#endif
