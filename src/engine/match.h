/* Posted receives and unexpected messages, each first in first out for its origin and tag. */
#ifndef RAMIFY_ENGINE_MATCH_H
#define RAMIFY_ENGINE_MATCH_H

#include "engine/wait.h"
#include "engine/wire.h"

/* Part of a message that waits for its receive. */
struct unexpected {
    struct unexpected *prev, *next;
};

/* Empty when all but `waits` is zero. */
struct match {
    struct waits *waits;
    struct match_queue *queues, *last_emptied;
    engine_acceptor *acceptor;
    void *acceptor_argument;
};

void match_destroy(struct match *match);

/* The receive for a message, which is then no longer posted, or NULL. */
struct engine_receive *match_take_posted(struct match *match, const struct envelope *envelope,
                                         uint64_t tag);

void match_add_unexpected(struct match *match, const struct envelope *envelope, uint64_t tag,
                          struct unexpected *message);

/* Take the message that has waited for this receive, or else post it and return NULL. */
struct unexpected *match_post(struct match *match, struct engine_receive *receive);

/* Take the oldest message that the acceptor has put off, or return NULL. */
struct unexpected *match_take_put_off(struct match *match, uint64_t channel, uint64_t tag);

/* Fails unless the receive is still posted. */
bool match_cancel(struct match *match, struct engine_receive *receive);

/* Returns the receives that were posted, as a list in which each tag's keep their order. */
struct engine_receive *match_cancel_all(struct match *match);

#endif
