/* Records on their way out. Those for one peer keep their order, and share packets. */
#ifndef RAMIFY_ENGINE_CONTROL_H
#define RAMIFY_ENGINE_CONTROL_H

#include "engine/fence.h"
#include "engine/wire.h"

/* Tells its owner when the link is done with a record. */
struct receipt {
    struct completion sent;
    struct receipt *next;
};

struct control {
    struct link *link;
    struct transits *transits;
    struct control_peer *peers;
    struct control_peer *ready, **ready_end; /* those with packets to send, in order */
    struct control_peer *lazy;               /* those whose packets may wait until then */
    double lazy_until;
    uint64_t tick;  /* the engine advances it; from 2, so that no zero looks recent */
    bool has_moved; /* for any part to set, when more than pings and probes come or go */
    struct packet *spares;
    unsigned spare_count;
};

void control_init(struct control *control, struct link *link, struct transits *transits);
void control_destroy(struct control *control);

static inline double control_now(const struct control *control)
{
    return control->link->now(control->link);
}

/* Copies the record. The receipt may be NULL. */
void control_post(struct control *control, int peer, const struct record *record,
                  struct receipt *receipt);

/* The record may wait this many seconds for others to share its packet. */
void control_post_within(struct control *control, int peer, const struct record *record,
                         double seconds);

/* Hand packets to the link. */
void control_send(struct control *control);

/* A peer is unflushed from when it is sent something that it may not be waiting for. */
bool control_is_unflushed(const struct control *control, int peer);
void control_set_unflushed(struct control *control, int peer, bool is_unflushed);

#endif
