/* Pairs arrivals with receives, first-in first-out for each origin, channel and tag. */
#ifndef RAMIFY_ENGINE_MATCH_H
#define RAMIFY_ENGINE_MATCH_H

#include "engine/arrival.h"

/* Returns whether a receive took the arrival. If not, it waits for one. */
bool match_arrival(struct arrival *arrival);

/* Deliver a header that is whole. Fails if no receive waits for it. */
bool match_header(struct engine *engine, const struct record *header);

/* List the arrivals that wait. */
void match_report(const struct engine *engine, struct report *report);

/* Warn of the arrivals that still wait, and free them. */
void match_drop_unreceived(struct engine *engine);

#endif
