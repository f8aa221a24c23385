/* What the runs of a pattern need of the list of patterns. */
#ifndef RAMIFY_EXCHANGE_PATTERN_ROLL_H
#define RAMIFY_EXCHANGE_PATTERN_ROLL_H

#include "exchange/pattern.h"
#include "exchange/protocol.h"

enum {
    PATTERN_TOKEN_TAG = PATTERN_LANES * PATTERN_DIRECTIONS,
    PATTERN_TAGS,
};

static inline unsigned pattern_first_tag(const struct pattern *pattern)
{
    return PROTOCOL_DIRECT_TAG + 1 + (unsigned)pattern->slot * PATTERN_TAGS;
}

/* Tell its peers how often it has started. */
void pattern_tell_peers(const struct pattern *pattern, bool is_final);

/* Ends the job if a peer is known to have started it otherwise. */
void pattern_check_starts(const struct pattern *pattern);

#endif
