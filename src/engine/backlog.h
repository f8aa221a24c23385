/*
 * Messages whose recipient has room for no further header. They wait here in their order, and a
 * multicast goes to its other recipients without them.
 */
#ifndef RAMIFY_ENGINE_BACKLOG_H
#define RAMIFY_ENGINE_BACKLOG_H

#include "engine/origin.h"

struct backlog {
    struct origin *origin;
    struct backlog_part **queues; /* by rank */
    uint64_t count;
};

void backlog_init(struct backlog *backlog, struct origin *origin);
void backlog_destroy(struct backlog *backlog);

/* As engine_send(). */
void backlog_send(struct backlog *backlog, const struct engine_message *message);

/* The peer has granted credit. */
void backlog_release(struct backlog *backlog, int peer);

#endif
