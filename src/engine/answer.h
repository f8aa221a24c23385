/*
 * The answers that a send awaits from its peers: a CTS, a decline or a subtree's report. In a
 * circulant graph one may come before the header that makes this rank await it.
 */
#ifndef RAMIFY_ENGINE_ANSWER_H
#define RAMIFY_ENGINE_ANSWER_H

#include "engine/wire.h"

/* Stands for an edge in the key of a subtree's report. */
#define ANSWER_OF_SUBTREE UINT32_MAX

struct answer_key {
    uint64_t order;
    int32_t peer, origin;
    uint64_t edge;
};

typedef void answer_handler(void *argument, enum record_kind kind, const struct answer *answer);

/* Empty when zeroed. */
struct answers {
    struct answer_entry *table;
};

/* The handler runs once, and at once if the answer is here already. */
void answers_await(struct answers *answers, struct answer_key key, answer_handler *handler,
                   void *argument);

/* If a CTS has come before its wait, it counts as a decline after all. */
void answers_turn_to_decline(struct answers *answers, struct answer_key key);

/* Fails on an answer that has come before. */
bool answers_take(struct answers *answers, int peer, const struct record *record);

#endif
