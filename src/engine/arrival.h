/* A message reaching this rank: its chunks land, go on to the children, and fill the receive. */
#ifndef RAMIFY_ENGINE_ARRIVAL_H
#define RAMIFY_ENGINE_ARRIVAL_H

#include "engine/outbox.h"
#include "engine/transit.h"
#include "util/hash.h"

/* Hash keys are compared as bytes, so they must have no padding. */
struct hop_key {
    int64_t parent;
    uint64_t hop;
};

struct order_key {
    int32_t origin;
    uint32_t order;
};

/* It lives until it is both matched and whole. */
struct arrival {
    struct engine *engine;
    struct transit transit;
    struct envelope envelope;
    uint64_t tag;

    struct hop_key hop_key;
    UT_hash_handle by_hop; /* while notices are due */
    struct order_key order_key;
    UT_hash_handle by_order;     /* while earlier headers are missing */
    struct arrival *prev, *next; /* while it waits for a receive */

    uint64_t chunk_count, announced;
    uint64_t landed;          /* the leading chunks that are here */
    struct landing *landings; /* the chunks after those, in order */
    struct store *store;
    struct spread *spread; /* NULL at a leaf */
    uint32_t children;

    struct engine_receive *receive; /* NULL until matched */
    unsigned char *target;
    struct receipt answer; /* to a synchronous send */
    bool answering;

    unsigned char payload[]; /* if it rode in the header */
};

/* Handle a RECORD_HEADER: relaying starts at once. The caller sees to the matching. */
struct arrival *arrival_create(struct engine *engine, int parent, const struct record *header);

/* Handle a RECORD_NOTICE. Fails if that hop has no chunk to come. */
bool arrival_expect_chunk(struct engine *engine, int parent, uint64_t hop);

/* These three take the arrival. */
void arrival_deliver(struct arrival *arrival, struct engine_receive *receive);
void arrival_answer_flush(struct arrival *arrival);
void arrival_destroy(struct arrival *arrival);

#endif
