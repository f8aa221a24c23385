/* A send gets its route only when its turn on the rail comes. Sends of the same value that come
 * meanwhile join it, and all leave as one multicast. */
#ifndef RAMIFY_ENGINE_COALESCE_H
#define RAMIFY_ENGINE_COALESCE_H

#include "engine/backlog.h"

struct coalescer {
    struct backlog *backlog;
    struct origin *origin;

    /* Both start as NULL. */
    struct coalesced_send *sends;
    struct coalesced_part *parts;
};

/* As engine_send(). */
void coalesce_send(struct coalescer *coalescer, const struct engine_message *message);

void coalesce_release_all(struct coalescer *coalescer);

#endif
