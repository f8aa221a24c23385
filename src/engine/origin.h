/* Where messages start: each gets a plan, and a route with a number for every recipient. */
#ifndef RAMIFY_ENGINE_ORIGIN_H
#define RAMIFY_ENGINE_ORIGIN_H

#include "engine/state.h"

/* Like engine_send(), but at once. */
void origin_send(struct engine *engine, const struct engine_message *message);

/* Like engine_flush(), for the messages that origin_send() has been given. */
void origin_flush(struct engine *engine, const bool listeners[], struct completion done);

#endif
