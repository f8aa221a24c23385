/* Sends of one value that come close together wait briefly, and leave as one multicast. */
#ifndef RAMIFY_ENGINE_COALESCE_H
#define RAMIFY_ENGINE_COALESCE_H

#include "engine/backlog.h"

struct coalescer {
    struct backlog *backlog;
    struct origin *origin;
    struct coalesced_send *sends;
    struct coalesced_part *parts;
    struct heap deadlines;
};

void coalescer_init(struct coalescer *coalescer, struct backlog *backlog);
void coalescer_destroy(struct coalescer *coalescer);

/* As engine_send(). */
void coalesce_send(struct coalescer *coalescer, const struct engine_message *message);

void coalesce_release_due(struct coalescer *coalescer);
void coalesce_release_all(struct coalescer *coalescer);

#endif
