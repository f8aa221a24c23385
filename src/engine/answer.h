/*
 * Answers to headers. A synchronous send and a flush wait for theirs. An eager message with chunks
 * does not, but its answers tell the origin, along the tree, how many recipients will fetch it.
 */
#ifndef RAMIFY_ENGINE_ANSWER_H
#define RAMIFY_ENGINE_ANSWER_H

#include "engine/spread.h"

/* Whether a header of this message is answered as soon as it arrives. */
bool answer_is_due_at_once(const struct engine *engine, const struct envelope *envelope);

/* Wait for the answer to the flow's header, if there will be one. */
void answer_expect(struct flow *flow);

/* At the origin: keep the data for as long as anybody may fetch it. */
void answer_keep(struct spread *spread);

void answer_post(struct peer *sender, struct message_key message, uint64_t declined,
                 struct receipt *receipt);

/* At a relay: answer for the whole subtree, once the children have. */
void answer_for_subtree(struct spread *spread, struct peer *sender, bool declined);

/* Both fail on a record that nothing was waiting for. */
bool answer_handle(struct peer *peer, const struct reference *answer);
bool fetch_handle(struct peer *peer, const struct reference *fetch);

#endif
