/*
 * The one interface through which the engine moves bytes.
 *
 * Between two ranks there are two lanes, each first-in first-out, with no order between them.
 * Packets arrive unasked; a chunk arrives only into a buffer that was offered for it. No operation
 * blocks. Completions and the packet handler run only inside poll(), and may start operations.
 */
#ifndef RAMIFY_LINK_LINK_H
#define RAMIFY_LINK_LINK_H

#include <stdbool.h>
#include <stddef.h>

#include "util/completion.h"

enum lane {
    LANE_PACKET,
    LANE_CHUNK,
};

/* The bytes are the link's, aligned for any type, and valid only during the call. */
typedef void packet_handler(void *argument, int peer, const void *bytes, size_t length);

struct link {
    int rank, size;

    /* `done` means that the bytes may be reused. It may wait for the peer to take them, and with
     * `confirm` it does. */
    void (*send)(struct link *link, int peer, enum lane lane, const void *bytes, size_t length,
                 bool confirm, struct completion done);

    /* Take the peer's next chunk, which has exactly this length. */
    void (*receive_chunk)(struct link *link, int peer, void *bytes, size_t length,
                          struct completion done);

    /* Returns whether anything arrived or completed. */
    bool (*poll)(struct link *link, packet_handler *handler, void *argument);

    /* Whether a packet is partly here, so that its sender depends on further polls. */
    bool (*is_receiving_packet)(const struct link *link);

    /* Seconds on a clock that never steps. */
    double (*now)(const struct link *link);

    /* Nothing may be outstanding. */
    void (*destroy)(struct link *link);
};

#endif
