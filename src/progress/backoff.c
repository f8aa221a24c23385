#include "progress/backoff.h"

#include "util/monotonic.h"

enum {
    /* A nap is paid at every cold hop of a tree, so a thread with its own core seldom takes one. */
    SPIN_TIME = SECOND,
    YIELD_TIME = 100 * MICROSECOND,

    /* A nap adds this share of the silence so far to the latency of whatever ends it. */
    NAP_DIVISOR = 8,
    LONGEST_NAP = 1000 * MICROSECOND,
    LONGEST_NAP_IN_TRANSIT = 200 * MICROSECOND,
};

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
    if (silence < YIELD_TIME)
        return BACKOFF_YIELD;

    /* The first probe after a nap only makes MPI read the network; the second sees what came. */
    backoff->napped = !backoff->napped;
    if (!backoff->napped)
        return BACKOFF_SPIN;

    int64_t longest = in_transit ? LONGEST_NAP_IN_TRANSIT : LONGEST_NAP;
    int64_t end = now + (silence / NAP_DIVISOR < longest ? silence / NAP_DIVISOR : longest);

    *deadline = monotonic_deadline(end);
    return BACKOFF_NAP;
}
