/* A message reaching this rank, from its header to the user's buffer: one transition table. */
#ifndef RAMIFY_ENGINE_RECEIVE_H
#define RAMIFY_ENGINE_RECEIVE_H

#include "engine/credit.h"
#include "engine/inbound.h"
#include "engine/match.h"
#include "engine/order.h"
#include "engine/send.h"

struct receiver {
    struct control *control;
    struct transits *transits;
    struct pool *pool;
    struct credit *credit;
    struct order *order;
    struct match *match;
    struct inbound *inbound;
    struct sender *sender;
    struct engine_counters *counters;

    /* Both start as NULL. */
    struct receive *expected;  /* by key: those with fragments to come */
    struct receive *unmatched; /* oldest first */
};

void receive_take_header(struct receiver *receiver, int peer, const struct record *header);
bool receive_take_fragment(struct receiver *receiver, int peer, const struct record *fragment);

/* As engine_receive(). */
void receive_post(struct receiver *receiver, struct engine_receive *posted);

/* As engine_offer_again(). */
void receive_offer_again(struct receiver *receiver, uint64_t channel, uint64_t tag);

void receive_report(const struct receiver *receiver, struct report *report);

/* Warns of the messages that nobody has received. */
void receive_drop_unmatched(struct receiver *receiver);

#endif
