/* A message leaving this rank, be it the origin or a relay: a flow to each rank that it feeds. */
#ifndef RAMIFY_ENGINE_SPREAD_H
#define RAMIFY_ENGINE_SPREAD_H

#include "engine/outbox.h"
#include "engine/store.h"
#include "engine/transit.h"
#include "schedule/stripe.h"
#include "util/hash.h"

/* Hash keys must have no padding. */
struct flow_key {
    int32_t rank, origin;
    uint64_t order;
};

enum flow_kind {
    FLOW_TO_LEAF,
    FLOW_TO_SUBTREE,
    FLOW_IN_CIRCLE,
};

struct flow {
    struct spread *spread;
    struct peer *peer;
    struct flow_key key;
    uint64_t tag; /* for messages to the user */
    int priority;
    enum flow_kind kind;
    struct stripe stripe;
    uint64_t step;  /* the stripe's next */
    bool scheduled; /* it is in one of the heaps */
    bool gated;     /* no chunk leaves before the answer */
    struct receipt header;
    UT_hash_handle hh; /* until it is answered */
};

struct spread {
    struct engine *engine;
    struct transit transit;
    struct envelope envelope;
    uint64_t serial;
    bool is_own_multicast, is_relay;

    /* At the origin. */
    const unsigned char *data;
    struct completion done;
    uint64_t frontier; /* no chunk from here on has entered the circle */
    UT_hash_handle hh; /* while recipients may fetch it */

    /* At a relay. */
    struct store *store;
    struct peer *parent; /* if it is owed an answer */
    uint64_t order, tag;
    double began_at;
    struct spread *prev, *next;

    uint64_t debts; /* headers and chunks not yet sent, and answers and landings not yet heard of */
    uint32_t unanswered;
    int64_t declined; /* less those that have fetched it, of which the origin may hear first */

    uint32_t flow_count;
    struct flow flows[];
};

/* Send `header`, whose route is `stops` long and holds whole subtrees. Its payload is borrowed
 * until `done`. */
void spread_from_origin(struct engine *engine, const struct record *header, uint32_t stops,
                        struct completion done);

/* Pass a header on. If there are chunks, and so a store, the result is valid until the last offer;
 * otherwise it is NULL. */
struct spread *spread_from_relay(struct engine *engine, const struct record *header,
                                 struct store *store);

/* The flows that will read this chunk. */
uint32_t spread_readers(const struct spread *spread, uint64_t index);

/* Another chunk has landed. */
void spread_offer(struct spread *spread, bool is_last);

/* Send the chunks again to a recipient that declined them. */
void spread_again(struct spread *spread, struct seat recipient);

/* Drop the chunks of a flow from the origin that have not left yet. */
void spread_cut(struct flow *flow);

/* A message that waited for its answers may now leave. */
void spread_begin(struct spread *spread);

/* Paying the last debt ends the spread. */
void spread_pay(struct spread *spread);

/* For the scheduler: a chunk's bytes or, before they have landed, NULL; and the news that the link
 * is done with them. */
const void *spread_chunk(const struct spread *spread, uint64_t index);
void spread_chunk_sent(struct flow *flow, uint64_t index);

#endif
