/*
 * The records that fill a packet, in the machine's byte order, each a multiple of 8 bytes long.
 *
 * Each recipient knows a message by its origin and order number, whoever passes it on. A header
 * announces it. Each chunk has a notice that says what it is. It rides in that notice, or follows
 * on the chunk lane, in the same order.
 *
 * A recipient without room for an early message declines it: the chunks pass through, and it
 * fetches them from the origin later. So where peers listen, a header with chunks is answered, and
 * the origin keeps its data until it knows that nobody else will come for it.
 */
#ifndef RAMIFY_ENGINE_WIRE_H
#define RAMIFY_ENGINE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "schedule/plan.h"

enum {
    WIRE_VERSION = 3,
    WIRE_INLINE_LIMIT = PLAN_LARGEST_RIDER, /* payloads up to this size may ride in a record */
};

enum record_kind {
    RECORD_HEADER = 1,
    RECORD_NOTICE,
    RECORD_CUT,    /* in the order of the notices: no more follow for this declined message */
    RECORD_ANSWER, /* to the sender of a header, for the whole subtree that it addressed */
    RECORD_FETCH,  /* to the origin of a declined message, once all that was coming has passed */
    RECORD_FULL,   /* to an origin: whether early data is over its limit here */
    RECORD_BRAKE,  /* to an origin: whether the chunks to be relayed are over theirs */
};

enum message_mode {
    MODE_EAGER,
    MODE_SYNCHRONOUS, /* held until it has matched */
    MODE_FLUSH,       /* empty, matches nothing, and is held until its turn in the order comes */
};

/* What is the same on every hop of a message. */
struct envelope {
    uint64_t channel, length;
    uint64_t serial; /* the origin's name for it */
    int32_t origin;
    uint32_t chunk_size; /* 0: the payload rides in the header */
    uint32_t mode;
    uint32_t seats; /* in its circulant graph, or 0 */
};

/* One recipient in a route, where it is followed by its descendants. */
struct stop {
    uint64_t tag;
    uint64_t order; /* counts the origin's messages to this rank */
    int32_t rank, priority;
    uint32_t descendants;
    uint32_t seat; /* 0: its parent sends it every chunk */
};

/* A recipient in a circulant graph. */
struct seat {
    uint64_t order;
    int32_t rank, priority;
};

/* The body of any record but a header. */
struct reference {
    uint64_t order;
    union {
        uint64_t chunk;    /* of a notice */
        uint64_t declined; /* of an answer: by how many recipients */
        uint64_t serial;   /* of a fetch */
        uint64_t is_on;    /* of RECORD_FULL and RECORD_BRAKE */
    };
    union {
        int32_t origin;
        int32_t priority; /* of a fetch */
    };
    uint32_t payload_length; /* if a chunk rides in its notice */
};

struct record {
    enum record_kind kind;
    struct reference reference; /* all but headers */
    const void *payload;

    /* Headers only. The route starts with the stop that receives the header. */
    struct envelope envelope;
    const struct stop *route;
    const struct seat *circle; /* from seat 1 on; only a stop with a seat gets it */
};

/* A payload that rides in the header has no chunks. */
uint64_t envelope_chunk_count(const struct envelope *envelope);
size_t envelope_chunk_length(const struct envelope *envelope, uint64_t index);

size_t record_size(const struct record *record);
void record_encode(const struct record *record, void *bytes);

/* Read the first record, which then points into `bytes`. Fails on one that is cut short or
 * inconsistent, or that names a rank from `ranks` up. */
bool record_decode(const void *bytes, size_t length, int ranks, struct record *record);

#endif
