/*
 * How far one origin may pass the early limit, to break a deadlock.
 *
 * A sender that is blocked again and again would need a search for each message. So each search
 * admits that message, and after it as many bytes as the earlier searches of this deadlock have.
 */
#ifndef RAMIFY_ENGINE_OVERDRAFT_H
#define RAMIFY_ENGINE_OVERDRAFT_H

#include "engine/wait.h"

/* Starts as zero. */
struct overdraft {
    int64_t bytes; /* that have passed the limit in the present deadlock */
    int64_t spare; /* that still may */
    uint64_t old_endings, landed_in;
    uint32_t awaited; /* messages that were admitted, and have not landed */
};

/* Forget a deadlock that is over. It comes before each of the next three. */
void overdraft_update(struct overdraft *overdraft, const struct waits *waits);

/* Whether a search that began in this tick has seen the effect of the last one. */
bool overdraft_may_grow(const struct overdraft *overdraft, uint64_t search_tick);

/* For what the origin is blocked on, which takes this many bytes. */
void overdraft_grow(struct overdraft *overdraft, int64_t bytes);

/* Fails if the spare does not cover the bytes. */
bool overdraft_draw(struct overdraft *overdraft, int64_t bytes);

/* For slots, which have their effect at once. */
void overdraft_note_granted(struct overdraft *overdraft, uint64_t tick);

/* Around the arrival of a message that was drawn for. */
void overdraft_await(struct overdraft *overdraft);
void overdraft_note_landed(struct overdraft *overdraft, uint64_t tick);

#endif
