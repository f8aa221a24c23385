/* Records on their way out. They bypass the priority queue, keep their order towards each peer, and
 * share a packet when they wait behind each other. */
#ifndef RAMIFY_ENGINE_OUTBOX_H
#define RAMIFY_ENGINE_OUTBOX_H

#include "engine/state.h"
#include "engine/wire.h"

/* The caller's memory, lent until the link is done with the record. */
struct receipt {
    struct completion sent;
    struct receipt *next;
};

/* Copies the record. The receipt may be NULL. */
void outbox_post(struct peer *peer, const struct record *record, struct receipt *receipt);

/* Whether a new record would wait behind many others. */
bool outbox_is_congested(const struct peer *peer);

/* Hand packets to the link, and return whether there were any. */
bool outbox_send(struct engine *engine);

#endif
