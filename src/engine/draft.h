/*
 * Sends of one value that come one by one, gathered into a multicast.
 *
 * The first lingers for a small part of its transfer time, and longer while the link has other
 * things to do that are as urgent.
 */
#ifndef RAMIFY_ENGINE_DRAFT_H
#define RAMIFY_ENGINE_DRAFT_H

#include "engine/state.h"

/* The order of the heap of deadlines. */
bool draft_is_due_before(const void *first, const void *second);

void drafts_release_due(struct engine *engine);
void drafts_release_all(struct engine *engine);
void drafts_destroy(struct engine *engine);

#endif
