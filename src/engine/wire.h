/*
 * The records that fill a packet, in the machine's byte order, each a multiple of 8 bytes long.
 *
 * A header announces a message to one child, under a hop number that its sender chooses. Each chunk
 * that follows on the chunk lane has a notice, in the same order, that names its hop.
 */
#ifndef RAMIFY_ENGINE_WIRE_H
#define RAMIFY_ENGINE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WIRE_VERSION = 1,
    WIRE_INLINE_LIMIT = 2048, /* payloads up to this size ride in their header */
};

enum record_kind {
    RECORD_HEADER = 1,
    RECORD_NOTICE,
    RECORD_PROCEED, /* answers the header of a held message */
};

enum message_mode {
    MODE_EAGER,
    MODE_SYNCHRONOUS, /* held until it has matched */
    MODE_FLUSH,       /* empty, matches nothing, and is held until its turn in the order comes */
};

/* What is the same on every hop of a message. */
struct envelope {
    uint64_t channel, length;
    int32_t origin;
    uint32_t chunk_size; /* 0: the payload rides in the header */
    uint64_t mode;
};

/* One recipient in a route, where it is followed by its descendants. */
struct stop {
    uint64_t tag;
    uint32_t order; /* counts the origin's messages to this rank, and wraps around */
    int32_t rank, priority;
    uint32_t descendants;
};

struct record {
    enum record_kind kind;
    uint64_t hop;

    /* Headers only. The route starts with the stop that receives the header. */
    struct envelope envelope;
    const struct stop *route;
    const void *payload;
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
