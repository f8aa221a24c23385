/*
 * A later message with the same bytes as one that is arriving here. This rank, its *holder*, is no
 * recipient of it, and relays it as the earlier one lands.
 *
 * It relays from a copy, so its own receive never waits for the later message's recipients.
 */
#ifndef RAMIFY_ENGINE_GRAFT_H
#define RAMIFY_ENGINE_GRAFT_H

#include "engine/relay.h"

/* All zero in an arrival without one. */
struct graft {
    struct relay *relay;
    struct buffer *copy;
    uint32_t segment_size;
    uint64_t fed; /* bytes, from the start */
};

/* Pass on a header that names this rank as its holder. The graft is NULL if the earlier message is
 * not arriving. Then, or if this rank cannot serve the recipients at once, they ask the origin. */
void graft_open(struct graft *graft, struct relayer *relayer, const struct record *header);

/* The earlier message has landed in the buffer up to `prefix`. The graft ends when that is all of
 * it, or if the buffer cannot be read in pieces. */
void graft_feed(struct graft *graft, struct buffer *buffer, uint64_t prefix);

#endif
