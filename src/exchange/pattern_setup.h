/*
 * Making a pattern. It takes some exchanges, which the caller runs, and any thread may do the rest.
 *
 * 1. Each rank offers its shares from other hosts to their gateways on its own host.
 * 2. A gateway accepts those that are worth merging into one transfer, and tells the other gateway.
 * 3. Each rank tells the owners of its ghosts which elements it wishes for, and by which way.
 * 4. Each rank invites those on its host that send to it to share memory.
 * 5. All vote, so that they either have the pattern or fail together.
 */
#ifndef RAMIFY_EXCHANGE_PATTERN_SETUP_H
#define RAMIFY_EXCHANGE_PATTERN_SETUP_H

#include "exchange/exchange.h"
#include "exchange/ghosts.h"
#include "exchange/pattern.h"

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
