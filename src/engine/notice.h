/*
 * Notices and cuts, in the order of their peer's chunk lane.
 *
 * In a circulant graph the header comes from one peer and chunks from several, so a notice can be
 * ahead of its header. It then waits, and so do that peer's later ones.
 */
#ifndef RAMIFY_ENGINE_NOTICE_H
#define RAMIFY_ENGINE_NOTICE_H

#include "engine/state.h"
#include "engine/wire.h"

/* Both fail on a notice that does not fit its message. */
bool notice_handle(struct peer *peer, const struct record *record);
bool notices_resume(struct engine *engine);

#endif
