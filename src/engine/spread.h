/* A message leaving this rank, be it the origin or a relay: a flow to each rank that it feeds. */
#ifndef RAMIFY_ENGINE_SPREAD_H
#define RAMIFY_ENGINE_SPREAD_H

#include "engine/outbox.h"
#include "engine/store.h"
#include "engine/transit.h"
#include "schedule/stripe.h"
#include "util/hash.h"

struct flow {
    struct spread *spread;
    struct peer *peer;
    struct message_key key; /* with the peer's rank */
    int priority;
    struct stripe stripe;
    uint64_t step; /* the stripe's next */
    bool scheduled;
    struct receipt header;
    UT_hash_handle hh; /* while held */
};

struct spread {
    struct engine *engine;
    struct transit transit;
    struct envelope envelope;
    uint64_t serial;
    bool is_own_multicast, is_relay;

    const unsigned char *data; /* at the origin */
    struct store *store;       /* at a relay, with a reader for each flow that carries the chunk */

    uint64_t debts; /* headers and chunks not yet sent, and answers and landings not yet heard of */
    uint32_t held;
    struct completion done;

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

/* Handle a RECORD_PROCEED. Fails if no such flow is held. */
bool spread_proceed(struct engine *engine, int peer, uint64_t order);

/* For the scheduler: a chunk's bytes or, before they have landed, NULL; and the news that the link
 * is done with them. */
const void *spread_chunk(const struct spread *spread, uint64_t index);
void spread_chunk_sent(struct flow *flow, uint64_t index);

#endif
