/* Between a program's arrays and the banks of a pattern that is not running. From any thread. */
#ifndef RAMIFY_EXCHANGE_PATTERN_VALUES_H
#define RAMIFY_EXCHANGE_PATTERN_VALUES_H

#include "exchange/merge.h"
#include "exchange/pattern.h"

/* Before a run. */
void pattern_pack(struct pattern *pattern, enum pattern_direction direction, const void *array);

/* After a run forward, and after one in reverse. That merges by rank, and then by the ghosts'
 * places, however the values have travelled. */
void pattern_unpack(const struct pattern *pattern, void *ghosts);
void pattern_merge(const struct pattern *pattern, void *owned, struct merger merger);

#endif
