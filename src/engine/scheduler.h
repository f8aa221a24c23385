/* The rank's priority queue for each class of links, over its own sends and its relaying. It is
 * consulted at each chunk. */
#ifndef RAMIFY_ENGINE_SCHEDULER_H
#define RAMIFY_ENGINE_SCHEDULER_H

#include "engine/state.h"

/* The order of every heap of flows. */
bool flow_precedes(const void *first, const void *second);

/* Queue the flow if it has a chunk to send and is not queued yet. */
void scheduler_consider(struct flow *flow);

/* Whether a new chunk for this peer would only queue behind others. */
bool scheduler_would_queue(const struct peer *peer, int priority);

/* Hand chunks to the link while there is room, each after its notice. Returns whether any went. */
bool scheduler_send(struct engine *engine);

#endif
