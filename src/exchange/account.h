/* The statistics of what the engine does not count: it leaves out protocol messages, and never sees
 * direct segments. Ranks are the engine's. */
#ifndef RAMIFY_EXCHANGE_ACCOUNT_H
#define RAMIFY_EXCHANGE_ACCOUNT_H

#include "engine/engine.h"
#include "engine/tally.h"

static inline void account_send(const struct engine_parts *parts, int recipient, uint64_t length)
{
    parts->counters->sends++;
    if (parts->tally != NULL)
        parts->tally->links[recipient].logical_bytes += length;
}

/* For bytes that leave for the next rank on their way. */
static inline void account_hop(const struct engine_parts *parts, int peer, uint64_t length,
                               bool is_relayed)
{
    if (peer == parts->link->rank)
        return;
    parts->counters->sent_bytes += length;
    parts->counters->relayed_bytes += is_relayed ? length : 0;
    tally_sent(parts->tally, peer, length);
}

static inline void account_receive(const struct engine_parts *parts, int origin, uint64_t length)
{
    parts->counters->receives++;
    parts->counters->received_bytes += origin != parts->link->rank ? length : 0;
}

#endif
