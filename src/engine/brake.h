/*
 * The limit on what waits to be relayed. A relay that is over it has the origins stop feeding their
 * trees, until half is left. Relays themselves never refuse a chunk: full ones could then wait for
 * each other in a ring.
 */
#ifndef RAMIFY_ENGINE_BRAKE_H
#define RAMIFY_ENGINE_BRAKE_H

#include "engine/spread.h"

void backlog_add(struct engine *engine, int origin, uint64_t bytes);
void backlog_remove(struct engine *engine, uint64_t bytes);

/* Handle a RECORD_BRAKE. Fails if it changes nothing. */
bool brake_handle(struct peer *relay, bool is_on);

/* Whether the flow's next chunk may leave. If not, the flow returns to the queue when it may. */
bool brake_lets_pass(struct flow *flow);

#endif
