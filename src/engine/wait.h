/*
 * Whom this rank waits for, in ways that only the other's program can end. The search for a
 * deadlock follows the waits that have lasted a whole tick.
 */
#ifndef RAMIFY_ENGINE_WAIT_H
#define RAMIFY_ENGINE_WAIT_H

#include "engine/message.h"

struct waits {
    struct wait_counts *counts; /* for ENGINE_ANYONE, and then by rank */
    uint64_t tick;
    uint64_t begun;       /* so far */
    uint64_t old_endings; /* how many old waits have ended */
};

void waits_init(struct waits *waits, int ranks);
void waits_destroy(struct waits *waits);

void wait_begin(struct waits *waits, struct engine_wait *wait, int rank);
void wait_end(struct waits *waits, const struct engine_wait *wait);
bool wait_is_old(const struct waits *waits, const struct engine_wait *wait);

/* The rank may be ENGINE_ANYONE, which counts apart from the others. */
bool waits_exist(const struct waits *waits, int rank);
bool waits_are_old(const struct waits *waits, int rank);

#endif
