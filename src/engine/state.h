/* What the engine's parts share. */
#ifndef RAMIFY_ENGINE_STATE_H
#define RAMIFY_ENGINE_STATE_H

#include "engine/engine.h"
#include "engine/tally.h"
#include "schedule/gauge.h"
#include "util/heap.h"

/* Names a message between this rank and another. Hash keys must have no padding. */
struct message_key {
    int64_t rank;
    uint64_t order;
};

/* What the link has been given, and not yet returned. */
struct load {
    size_t bytes;
    unsigned chunks;
};

/* This rank's way out over one class of links. */
struct pipe {
    struct gauge gauge;

    /* scheduler.c */
    struct heap ready_flows;
    struct load load;
    double drained_at; /* when all that was sent should have left */
    size_t chunk_size; /* of the latest chunk */

    /* outbox.c */
    unsigned packets_until_probe;
    bool probing;
};

/* The limit on early data, and the pressure that lifts it. */
struct budget {
    uint64_t limit, held;
    struct arrival *declined; /* oldest first */
    double pressure;          /* seconds of stall */
    double updated_at, claimed_at;
    unsigned waivers;
    bool has_new_room; /* since the declined messages were last searched for ones that fit */
    bool has_warned;
};

/* Made at first contact. */
struct peer {
    struct engine *engine;
    struct pipe *pipe;
    int rank;

    /* origin.c */
    uint64_t next_order_out;
    bool unflushed; /* since the last flush, it was sent something that it may not be waiting for */
    unsigned unanswered_flushes;

    /* budget.c */
    bool is_full, thinks_us_full;

    /* brake.c */
    bool brakes_us, is_braked;
    struct peer *next_braked;

    /* order.c */
    uint64_t next_order_in;

    /* notice.c */
    struct notice *notices;
    struct peer *next_with_notices;

    /* outbox.c */
    struct packet *packets;
    unsigned packets_in_flight;
    size_t queued_bytes, unconfirmed_bytes, uncovered_bytes;
    bool has_mail;
    struct peer *next_with_mail;

    /* scheduler.c */
    struct heap parked_flows;
    struct load load;
};

struct engine {
    struct link *link;
    bool peers_listen;
    const int *hosts;
    struct engine_counters *counters;
    struct tally *tally;
    struct peer **peers;
    struct pipe pipes[LINK_CLASSES];

    struct peer *with_mail;    /* outbox.c */
    struct peer *with_notices; /* notice.c */
    struct transit *transits;  /* transit.c */
    struct arrival *expected;  /* arrival.c */
    struct arrival *premature; /* order.c */

    /* match.c */
    struct queue *queues, *last_emptied;
    engine_acceptor *acceptor;
    void *acceptor_argument;

    /* origin.c */
    uint32_t rotation;

    /* spread.c */
    uint64_t next_serial;
    uint64_t own_multicasts; /* those that are still leaving */
    struct spread *relays;

    /* answer.c */
    struct flow *unanswered_flows;
    struct spread *kept_spreads;

    struct budget budget;

    /* brake.c */
    uint64_t relay_limit, backlog;
    struct peer *braked_origins;
    unsigned brakes;
    struct heap braked_flows;

    /* draft.c */
    struct draft *drafts;
    struct claim *claims;
    struct heap deadlines;
};

struct peer *engine_peer(struct engine *engine, int rank);

#endif
