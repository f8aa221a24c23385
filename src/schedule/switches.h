/* The schedule among the hosts' leaders, which takes a message across each uplink once. */
#ifndef RAMIFY_SCHEDULE_SWITCHES_H
#define RAMIFY_SCHEDULE_SWITCHES_H

#include "schedule/sketch.h"

/* The leaders' positions are ascending. Without switches, or where it is clearly faster to ignore
 * them, the leaders share one schedule. */
struct route_plan switches_hang(struct sketch *sketch, const uint32_t leaders[], uint32_t count);

#endif
