/* Segments on their way in: the link's receives for each announced run, and the ACKs. */
#ifndef RAMIFY_ENGINE_INBOUND_H
#define RAMIFY_ENGINE_INBOUND_H

#include "engine/buffer.h"
#include "engine/window.h"

/* Where a run goes. The buffer must last until its last segment has landed. */
struct destination {
    struct buffer *buffer;
    void (*landed)(void *argument, struct range segment);
    void *argument;
    int priority;
};

struct inbound {
    struct control *control;
    struct window *window;
    struct inbound_peer *peers;
    struct run *counted; /* those that are arriving over links with ACKs */
    unsigned posted;     /* receives that the link has */
};

void inbound_init(struct inbound *inbound, struct window *window);
void inbound_destroy(struct inbound *inbound);

/* The fragment must lie within the buffer. An inline one lands at once. */
void inbound_take_fragment(struct inbound *inbound, int peer, const struct record *record,
                           struct destination destination);

/* An eager payload that wants an ACK has come. */
void inbound_note_eager(struct inbound *inbound, int peer, uint64_t length);

#endif
