/* Whom this rank waits for, in ways that only the other's program can end. */
#ifndef RAMIFY_ENGINE_WAIT_H
#define RAMIFY_ENGINE_WAIT_H

#include "engine/control.h"
#include "engine/message.h"

enum {
    /* For this long, the oldest message that is held back may stay so without a reason to doubt. */
    WAIT_TICKS_OF_A_STALL = 160
};

struct waits {
    const struct control *control;
    int ranks;
    struct wait_peer *peers;  /* for ENGINE_ANYONE, and then by rank */
    struct engine_wait *list; /* oldest first */
    uint64_t changes;         /* after which waits_are_pending() may have become true */
    uint64_t old_endings;     /* how many old waits have ended */
};

void waits_init(struct waits *waits, const struct control *control);
void waits_destroy(struct waits *waits);

/* A wait is old once it has lasted a whole tick. */
void wait_begin(struct waits *waits, struct engine_wait *wait, int rank, struct interest interest);
void wait_end(struct waits *waits, struct engine_wait *wait);
bool wait_is_old(const struct waits *waits, const struct engine_wait *wait);

/* Ask the program which of the old waits it cares about. */
void waits_survey(struct waits *waits);

/* In these three, the rank may be ENGINE_ANYONE, which counts apart from the others. */

/* Whether the latest survey found an old wait that the program cares about. */
bool waits_are_firm(const struct waits *waits, int rank);

/* Whether there is such a wait, or one that is too young to tell. */
bool waits_are_pending(const struct waits *waits, int rank);

bool waits_began_within(const struct waits *waits, int rank, uint64_t ticks);

#endif
