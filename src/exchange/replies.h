/*
 * Questions and replies, as two exchanges that start together. The first has unknown senders, and
 * its end is the one consensus. The second knows its senders, and sends only when it is given the
 * replies.
 */
#ifndef RAMIFY_EXCHANGE_REPLIES_H
#define RAMIFY_EXCHANGE_REPLIES_H

#include "exchange/exchange.h"

/* Before the start. Returns the questions, which are what has been added to `exchange`, and leaves
 * that to expect the replies. */
struct exchange replies_split_off_questions(struct exchange *exchange);

/* Once the questions have completed. This touches nothing else, so the engine may be at work. */
struct exchange replies_make(struct exchange *questions, ramify_responder responder,
                             void *argument);

/* Under the engine's rules. Takes what replies_make() has returned. */
void replies_send(struct exchange *exchange, struct exchange *made);

#endif
