/*
 * Making a pattern. It takes some exchanges, which the caller runs, and any thread may do the rest.
 *
 * Each rank tells the owners of its ghosts which elements it wants, and tells the leaders what they
 * will pass on. Then all vote, so that they either have the pattern or fail together.
 */
#ifndef RAMIFY_EXCHANGE_PATTERN_SETUP_H
#define RAMIFY_EXCHANGE_PATTERN_SETUP_H

#include <ramify/pattern.h>

#include "exchange/exchange.h"
#include "exchange/pattern.h"

struct pattern_terms {
    size_t element_size, owned_count, place_count;
    const ramify_ghost *ghosts;
    size_t ghost_count;
    int nobody; /* a ghost with this owner is passed over */
};

struct pattern_setup;

/* Under the engine's rules. The pattern and the ghosts are borrowed until the setup ends. A status
 * other than RAMIFY_OK is an error that the caller has logged. */
struct pattern_setup *pattern_setup_begin(struct patterns *patterns, struct pattern *pattern,
                                          struct pattern_terms terms, ramify_status status);

/* The next exchange to run, once the former has completed, or NULL after the last. Before it
 * starts, call pattern_setup_prepare() under the engine's rules. */
struct exchange *pattern_setup_next(struct pattern_setup *setup);
void pattern_setup_prepare(struct pattern_setup *setup);

/* Frees the setup. Whatever the result, the pattern must later be withdrawn
 * and cleared. */
ramify_status pattern_setup_end(struct pattern_setup *setup);

#endif
