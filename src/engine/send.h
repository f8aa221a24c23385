/* A message of this rank's own while it leaves: a flow for each edge, and their answers. */
#ifndef RAMIFY_ENGINE_SEND_H
#define RAMIFY_ENGINE_SEND_H

#include "engine/branch.h"
#include "engine/feed.h"
#include "engine/hold.h"

struct send;

struct sender {
    struct scheduler *scheduler;
    struct answers *answers;
    struct holds *holds;
    struct feeds feeds;
    bool eager_is_complete;  /* once a packet has its copy, since this rank goes on polling */
    struct send *multicasts; /* that are still leaving; starts as NULL */
};

/* The header's route is a list of whole subtrees, `stop_count` stops in all. Unless the message has
 * completed, this returns its send, with a reference for the caller. */
struct send *send_start(struct sender *sender, const struct record *header, uint32_t stop_count,
                        const struct engine_message *message);

struct transfer *send_transfer(struct send *send);

/* Fails if the message has no such edge. */
bool send_take_late_cts(struct send *send, const struct late_cts *cts);

/* Once in each tick. */
void sender_sweep(struct sender *sender);

#endif
