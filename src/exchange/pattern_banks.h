/* Where a pattern's values lie in its banks, and which transfers move them: pure functions. */
#ifndef RAMIFY_EXCHANGE_PATTERN_BANKS_H
#define RAMIFY_EXCHANGE_PATTERN_BANKS_H

#include "exchange/pattern.h"

/* A share that goes by way of the gateways. */
struct relayed_share {
    int32_t owner, holder, owners_gateway, holders_gateway;
    uint64_t length;
};

/* The pattern has its sides. `relayed` lists what this rank passes on.
 * Returns false if there is no memory for the values. */
bool banks_lay_out(struct pattern *pattern, int rank, const struct relayed_share relayed[],
                   size_t relayed_count);

/* With nothing in it yet. */
void pattern_init(struct pattern *pattern, size_t element_size);

/* Frees what it holds. */
void pattern_clear(struct pattern *pattern);

#endif
