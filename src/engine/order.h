/* Headers take different routes. This puts each origin's back in the order in which it sent them.
 */
#ifndef RAMIFY_ENGINE_ORDER_H
#define RAMIFY_ENGINE_ORDER_H

#include "engine/arrival.h"

/* Handle a RECORD_HEADER: its message goes to the matching when its turn comes. */
void order_admit(struct peer *sender, const struct record *header);

#endif
