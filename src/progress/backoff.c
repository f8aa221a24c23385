#include "progress/backoff.h"

#include <sched.h>

#include "util/monotonic.h"

enum {
    /* A nap is paid at every cold hop of a tree, so a thread with its own core seldom takes one. */
    SPIN_TIME = SECOND,
    YIELD_TIME = 100 * MICROSECOND,

    /* MPI moves a large message a buffer at a time, in polls that report nothing. */
    YIELD_TIME_IN_TRANSIT = 5000 * MICROSECOND,

    /* A nap adds this share of the silence so far to the latency of whatever ends it. */
    NAP_DIVISOR = 8,
    LONGEST_NAP = 1000 * MICROSECOND,
    LONGEST_NAP_IN_TRANSIT = 200 * MICROSECOND,

    /* A yield to a computing worker costs its whole time slice, whereas a nap ends on time. */
    DEAR_YIELD = 1000 * MICROSECOND,
    LONGEST_STREAK = 6,
    LONGEST_SHUNNING = SECOND / 4,
};

bool yield_is_cheap(const struct yield_record *record, int64_t now)
{
    return now >= record->shunned_until;
}

/* One dear yield may be an accident. Each that follows at once doubles the time without any. */
void yield_note(struct yield_record *record, int64_t start, int64_t end)
{
    int64_t cost = end - start;

    if (cost < DEAR_YIELD)
        return;
    if (start - record->shunned_until > cost)
        record->dear_streak = 0;
    else if (record->dear_streak < LONGEST_STREAK)
        record->dear_streak++;

    int64_t shunning = cost * ((1 << record->dear_streak) - 1);

    record->shunned_until = end + (shunning < LONGEST_SHUNNING ? shunning : LONGEST_SHUNNING);
}

void yield_core(struct yield_record *record)
{
    int64_t start = monotonic_nanoseconds();

    sched_yield();
    yield_note(record, start, monotonic_nanoseconds());
}

void backoff_reset(struct backoff *backoff)
{
    backoff->quiet = false;
    backoff->napped = false;
}

enum backoff_step backoff_next(struct backoff *backoff, int64_t now, bool in_transit,
                               struct timespec *deadline)
{
    if (!backoff->quiet) {
        backoff->quiet = true;
        backoff->quiet_since = now;
    }

    int64_t silence = now - backoff->quiet_since;

    if (backoff->own_core && (silence < SPIN_TIME || in_transit))
        return BACKOFF_SPIN;
    if (silence < (in_transit ? YIELD_TIME_IN_TRANSIT : YIELD_TIME)) {
        if (yield_is_cheap(&backoff->yields, now))
            return BACKOFF_YIELD;
        if (silence < YIELD_TIME)
            silence = YIELD_TIME; /* the shortest nap stands in */
    }

    /* The first probe after a nap only makes MPI read the network; the second sees what came. */
    backoff->napped = !backoff->napped;
    if (!backoff->napped)
        return BACKOFF_SPIN;

    int64_t longest = in_transit ? LONGEST_NAP_IN_TRANSIT : LONGEST_NAP;
    int64_t end = now + (silence / NAP_DIVISOR < longest ? silence / NAP_DIVISOR : longest);

    *deadline = monotonic_deadline(end);
    return BACKOFF_NAP;
}
