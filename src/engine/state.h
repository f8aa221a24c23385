/* What the engine's parts share. */
#ifndef RAMIFY_ENGINE_STATE_H
#define RAMIFY_ENGINE_STATE_H

#include "engine/engine.h"
#include "util/heap.h"

/* Made at first contact. */
struct peer {
    struct engine *engine;
    int rank;

    /* origin.c */
    uint32_t next_order_out;
    bool unflushed; /* it was sent a header, or leave to proceed, since the last flush */

    /* order.c */
    uint32_t next_order_in;

    /* outbox.c */
    struct packet *packets;
    unsigned packets_in_flight;
    bool has_mail;
    struct peer *next_with_mail;

    /* scheduler.c */
    struct heap parked_flows;
    size_t load;
};

struct engine {
    struct link *link;
    bool peers_listen;
    struct engine_counters *counters;
    struct peer **peers;

    struct peer *with_mail;    /* outbox.c */
    struct transit *transits;  /* transit.c */
    struct arrival *expected;  /* arrival.c */
    struct arrival *premature; /* order.c */
    struct queue *queues;      /* match.c */

    /* spread.c */
    uint64_t next_hop;
    struct flow *held_flows;

    /* scheduler.c */
    struct heap ready_flows;
    size_t load;
};

struct peer *engine_peer(struct engine *engine, int rank);

#endif
