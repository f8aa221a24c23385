/* The kinds of value that options take, as people type them. */
#ifndef RAMIFY_UTIL_OPTION_TYPES_H
#define RAMIFY_UTIL_OPTION_TYPES_H

#include "util/options.h"

extern const struct option_type tree_type, policy_type, switch_type, host_sets_type;

/* In each of these, "auto" is zero. */
extern const struct option_type chunk_size_type, latency_type, bandwidth_type;

/* In each of these, "off" or "none" is zero. */
extern const struct option_type limit_type, period_type, signal_type;

#endif
