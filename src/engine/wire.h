/*
 * The records that fill a packet, in the machine's byte order, each a multiple of 8 bytes long.
 * doc/architecture.md tells how they work together.
 *
 * Each recipient knows a message by its origin and order number, whoever passes it on.
 */
#ifndef RAMIFY_ENGINE_WIRE_H
#define RAMIFY_ENGINE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/datatype.h"
#include "schedule/plan.h"

enum {
    WIRE_VERSION = 7,
    WIRE_EAGER_LIMIT = PLAN_LARGEST_EAGER, /* a record may hold a payload up to this size */
    WIRE_LONGEST_RUN = 1 << 16,            /* in segments */
    WIRE_FIRST_ACK_INTERVAL = 64 << 10,    /* until a fragment header names another */
    WIRE_RECORD_COST = 64,                 /* added to each payload that an ACK counts */
};

enum record_kind {
    RECORD_HEADER = 1,
    RECORD_FRAGMENT, /* announces a run of segments */
    RECORD_CTS,      /* clear to send: to each rank that has segments for this one */
    RECORD_DECLINE,  /* instead of that, where there is no room */
    RECORD_SUBTREE,  /* to the sender of a header: its subtree has the payload, or has declined */
    RECORD_LATE_CTS, /* to the origin, for segments that no relay will bring */
    RECORD_STOP,     /* to a relay: the rest of this edge is asked of the origin */
    RECORD_CUT,      /* from a relay, or from the origin for it: ask the origin for the rest */
    RECORD_TAG_FREE, /* its number is the tag of a run that was cut, and has no receives left */
    RECORD_SUSPECT,  /* to the origin, of a recipient that has stalled or is slow */
    RECORD_ACK,
    RECORD_CREDIT,
    RECORD_FLUSH,   /* its number is an order number, whose turn it awaits */
    RECORD_FLUSHED, /* answers the oldest flush */

    /* These look for stalls and deadlocks, and are no sign that a job is moving. */
    RECORD_PING,
    RECORD_PONG,
    RECORD_PROBE,
    RECORD_BLOCKED,
    RECORD_KINDS,
};

static inline bool record_is_progress(enum record_kind kind)
{
    return kind < RECORD_PING;
}

enum envelope_flag {
    ENVELOPE_EAGER = 1,       /* the header holds the payload */
    ENVELOPE_SYNCHRONOUS = 2, /* the CTS waits for the match */

    /* These belong to one hop. */
    ENVELOPE_WANTS_CTS = 4,
    ENVELOPE_WANTS_ACK = 8, /* the eager payload counts towards one */
    ENVELOPE_ADOPTED = 16,  /* the origin stands in for the parent, and sends only what is asked */
};

struct envelope {
    uint64_t channel, length;
    uint64_t serial; /* the origin's name for the message */
    int32_t origin;
    uint32_t segment_size; /* 0: nobody relays segments, so their sizes are free to vary */
    uint32_t flags;
    uint32_t seats; /* in its circulant graph, or 0 */
};

static inline bool envelope_has(const struct envelope *envelope, enum envelope_flag flag)
{
    return (envelope->flags & flag) != 0;
}

/* One recipient in a route, where it is followed by its descendants. */
struct stop {
    uint64_t tag;
    uint64_t order; /* counts the origin's messages to this rank */
    int32_t rank, priority;
    uint32_t descendants;
    uint32_t seat : 30;      /* 0: its parent sends it every segment */
    uint32_t has_credit : 1; /* the origin has spent its credit, so it cannot decline */
    uint32_t
        is_grafted : 1; /* its parent is a holder, so it reports to the origin, and only once */
};

/* A route may start with a holder: see graft.h. Its order is the earlier message's, with this bit.
 */
#define WIRE_HOLDER (UINT64_C(1) << 63)

static inline bool stop_is_holder(const struct stop *stop)
{
    return (stop->order & WIRE_HOLDER) != 0;
}

/* A holder takes seat 0 in the origin's place. */
static inline bool stop_is_seated(const struct envelope *envelope, const struct stop *stop)
{
    return stop->seat > 0 || (envelope->seats > 0 && stop_is_holder(stop));
}

static inline bool stop_relays(const struct stop *stop)
{
    return stop->descendants > 0 || stop->seat > 0;
}

/* A recipient in a circulant graph. */
struct seat {
    uint64_t order;
    int32_t rank, priority;
};

struct header {
    struct envelope envelope;
    const struct stop *route;  /* starts with the stop that receives the header */
    const struct seat *circle; /* by seat; only a stop that is seated gets it */
};

enum fragment_flag {
    FRAGMENT_INLINE = 1,    /* the record holds the run's one segment */
    FRAGMENT_ACK_AT_END = 2 /* whatever the interval */
};

/* `count` segments follow with this tag. Tag 0 is shared, so its runs have one segment. */
struct fragment {
    uint64_t order, offset, stride;
    uint64_t length; /* of the message, which its recipient may have forgotten */
    int32_t origin;
    uint32_t size, count;
    uint16_t tag;
    uint8_t flags, edge;
    uint32_t ack_interval; /* in bytes; 0 if these segments do not count towards an ACK */
    float attention;       /* the sender's */
};

/* The edges of a recipient: the one from its parent, and one for each round of a circle. */
enum {
    EDGE_TREE,
    EDGE_FIRST_ROUND,
};

/* The body of a CTS, a decline, a stop and a subtree's report. */
struct answer {
    uint64_t order;
    int32_t origin;
    union {
        uint32_t edge;
        uint32_t late_count;
    };
};

struct late_cts {
    uint64_t serial;
    struct seat recipient;
    uint64_t first_step; /* in the edge's stripe */
    uint32_t seat;
    uint16_t edge, was_declined;
};

/* Unless the tag is 0, the latest run that has it ends after `sent` segments. */
struct cut {
    uint64_t order;
    int32_t origin;
    uint32_t edge, tag, sent;
};

struct suspect {
    uint64_t serial;
    int32_t rank;
    uint32_t standing; /* as in route.h */
};

struct grant {
    uint32_t bytes, slots;
};

/* A search for a deadlock is known by its initiator, and by the tick in which that began it. */
struct probe {
    uint64_t tick;
    int32_t initiator;
    uint8_t is_wide;
    uint8_t is_idle;        /* no rank on its path was working */
    uint16_t awaits_anyone; /* it goes back to the initiator, to be sent to the likely ranks */
};

/* Answers a probe. A message without a serial still waits in the backlog. */
struct blocked {
    uint64_t tick, serial;
    uint32_t has_serial, is_wide;
};

struct ack {
    uint64_t landed; /* all that has counted so far */
    uint64_t intake; /* likewise, from all peers */
    float attention;
    int32_t top_priority; /* of what is arriving there, from any peer */
};

struct record {
    enum record_kind kind;
    union {
        struct header header;
        struct fragment fragment;
        struct answer answer;
        struct late_cts late_cts;
        struct cut cut;
        struct suspect suspect;
        struct ack ack;
        struct grant grant;
        struct probe probe;
        struct blocked blocked;
        uint64_t number;
        unsigned char body[sizeof(struct fragment)]; /* each of those as it is on the wire */
    };
    const void *payload; /* of an eager header or an inline fragment */
};

/* The envelope must have a segment size. */
uint64_t envelope_segment_count(const struct envelope *envelope);

/* A segment of a run. One that would start beyond the message is its last. */
struct range fragment_segment(const struct fragment *fragment, uint32_t index);

size_t record_size(const struct record *record);
void record_encode(const struct record *record, void *bytes);

/* The size of the record that starts with these bytes, or 0 if none does. It may exceed `length`.
 */
size_t record_measure(const void *bytes, size_t length);

/* Read a record of exactly this size, which then points into `bytes`. Fails on one that is
 * inconsistent, or that names a rank from `ranks` up. An answer may also name `self` as its origin,
 * since between two groups that is not one of the peers. */
bool record_decode(const void *bytes, size_t size, int ranks, int self, struct record *record);

#endif
