/*
 * Another rank's message on its way through this one.
 *
 * A relay gives up an edge whose peer has stalled or is slow, and all edges if it has no payload.
 * It tells the peer, which then asks the origin, so nothing is kept here for such a peer.
 */
#ifndef RAMIFY_ENGINE_RELAY_H
#define RAMIFY_ENGINE_RELAY_H

#include "engine/branch.h"
#include "util/report.h"

struct relay;

struct relayer {
    struct scheduler *scheduler;
    struct answers *answers;

    /* Both start as NULL. */
    struct relay *relays;
    struct flow *flows; /* by key */
};

/* Pass on a header. Returns a relay if this rank has segments to forward, for which the three calls
 * below are then due. The last flag is for a receive that is posted on a device. */
struct relay *relay_open(struct relayer *relayer, const struct record *header, bool is_declined,
                         bool is_on_device);

/* Before the first segment lands. */
void relay_attach(struct relay *relay, struct buffer *buffer);

/* Fails on a segment that has landed before. */
bool relay_note_landed(struct relay *relay, struct range segment);

/* After the last segment. A user's buffer is then given back early where possible. */
void relay_note_whole(struct relay *relay);

/* Leave the rest of every edge to the origin. */
void relay_give_up(struct relay *relay);

/* Likewise, and in place of those three calls. */
void relay_abandon(struct relay *relay);

void relayer_take_stop(struct relayer *relayer, int peer, const struct answer *stop);

/* Once in each tick. */
void relayer_sweep(struct relayer *relayer);

void relayer_report(const struct relayer *relayer, struct report *report);

#endif
