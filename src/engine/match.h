/* Pairs arrivals with receives, first-in first-out for each origin, channel and tag. */
#ifndef RAMIFY_ENGINE_MATCH_H
#define RAMIFY_ENGINE_MATCH_H

#include "engine/arrival.h"

void match_arrival(struct arrival *arrival);

/* Warn of the arrivals that still wait, and free them. */
void match_drop_unreceived(struct engine *engine);

#endif
