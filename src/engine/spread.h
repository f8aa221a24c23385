/* A message leaving this rank, be it the origin or a relay: one flow to each child. */
#ifndef RAMIFY_ENGINE_SPREAD_H
#define RAMIFY_ENGINE_SPREAD_H

#include "engine/outbox.h"
#include "engine/store.h"
#include "engine/transit.h"
#include "util/hash.h"

struct flow {
    struct spread *spread;
    struct peer *peer;
    uint64_t hop;
    int priority;
    uint64_t next_chunk;
    bool scheduled;
    struct receipt header;
    UT_hash_handle hh; /* by hop, while held */
};

struct spread {
    struct engine *engine;
    struct transit transit;
    struct envelope envelope;

    const unsigned char *data; /* at the origin */
    struct store *store;       /* at a relay, with one reader for each flow */

    uint64_t available; /* the leading chunks that may go */
    uint64_t debts;     /* headers and chunks not yet sent, and answers not yet heard */
    uint32_t held;
    struct completion done;

    uint32_t flow_count;
    struct flow flows[];
};

/* Send along a route of whole subtrees. `data` is borrowed until `done`. */
void spread_from_origin(struct engine *engine, const struct envelope *envelope,
                        const struct stop *route, uint32_t stops, const void *data,
                        struct completion done);

/* Pass a header on to its children. The result is valid until all its chunks have been offered. */
struct spread *spread_from_relay(struct engine *engine, const struct record *header,
                                 struct store *store);

/* The first `chunks` chunks are in the store. */
void spread_offer(struct spread *spread, uint64_t chunks);

/* Handle a RECORD_PROCEED. Fails if no such flow is held. */
bool spread_proceed(struct engine *engine, int peer, uint64_t hop);

/* For the scheduler: the bytes of a chunk, and the news that the link is done with them. */
const void *spread_chunk(const struct spread *spread, uint64_t index);
void spread_chunk_sent(struct flow *flow, uint64_t index);

#endif
