/*
 * Segments on their way in: the link's receives for each announced run, and the ACKs.
 *
 * A run can be withdrawn from its destination. The segments that the link has begun to take still
 * land there, and the rest are consumed and dropped if they ever come.
 */
#ifndef RAMIFY_ENGINE_INBOUND_H
#define RAMIFY_ENGINE_INBOUND_H

#include "engine/buffer.h"
#include "engine/window.h"

struct run;

/* Where a run goes. It must last until all segments that it keeps have landed. */
struct destination {
    struct buffer *buffer; /* NULL if nobody wants the run */
    void (*landed)(void *argument, struct range segment);
    void *argument;
    int priority;

    /* For a run that may be withdrawn, and otherwise NULL. `*latest` names the run while that can
     * be done. The destination then hears how many of its segments it keeps. */
    struct run **latest;
    void (*withdrawn)(void *argument, const struct fragment *fragment, uint32_t kept);
};

struct inbound {
    struct control *control;
    struct window *window;
    struct pool *pool;
    struct inbound_peer *peers;
    struct run *counted; /* those that are arriving over links with ACKs */
    uint64_t intake;     /* the bytes of those so far */
    unsigned posted;     /* receives that the link has */
};

void inbound_init(struct inbound *inbound, struct window *window, struct pool *pool);
void inbound_destroy(struct inbound *inbound);

/* The fragment must lie within the buffer. An inline one lands at once. */
void inbound_take_fragment(struct inbound *inbound, int peer, const struct record *record,
                           struct destination destination);

/* The destination may hear of the outcome within this call. */
void inbound_withdraw(struct run *run);

/* The sender has ended a run early, which withdraws it. Fails if there is no such run. */
bool inbound_take_cut(struct inbound *inbound, int peer, const struct cut *cut);

/* An eager payload that wants an ACK has come. */
void inbound_note_eager(struct inbound *inbound, int peer, uint64_t length);

#endif
