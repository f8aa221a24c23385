/*
 * The one interface through which the engine moves bytes.
 *
 * Packets arrive unasked. Segments arrive only into a receive that was posted for their peer and
 * tag. Between two ranks, the packets keep their order, and so do the segments of one tag; there is
 * no other order, not even among completions. No operation blocks. Completions and the packet
 * handler run only inside poll(), and may start operations.
 */
#ifndef RAMIFY_LINK_LINK_H
#define RAMIFY_LINK_LINK_H

#include <stdbool.h>
#include <stddef.h>

#include "util/completion.h"

enum {
    LINK_PACKET_SIZE = 4000, /* MPIs send 4 KiB, their own header included, without a handshake */
    LINK_LARGEST_SEGMENT = 1 << 30,
    LINK_MOST_TAGS = 64,
    LINK_FIRST_DIRECT_TAG = 128,
};

/* The memory of one segment. */
struct span {
    void *bytes;
    size_t length;

    /* NULL if the bytes are contiguous. Otherwise the link's own description of where they lie: for
     * MPI, the address of a committed datatype, of which the span is one element. MPI needs it only
     * during the call. */
    const void *type;
};

/* The bytes are the link's, aligned for 64-bit words, and valid only during the call. */
typedef void packet_handler(void *argument, int peer, const void *bytes, size_t length);

struct link {
    int rank, size;
    unsigned tags; /* for segments: at least one, and numbered from 0 */

    /* `done` means that the bytes may be reused. It may or may not wait for the peer. */
    void (*send_packet)(struct link *link, int peer, const void *bytes, size_t length,
                        struct completion done);
    void (*send)(struct link *link, int peer, unsigned tag, struct span span,
                 struct completion done);

    /* Take the peer's next segment with this tag, which has exactly the span's length. */
    void (*receive)(struct link *link, int peer, unsigned tag, struct span span,
                    struct completion done);

    /* Try to take back the receive whose completion has this argument. If that succeeds, `recalled`
     * runs instead of its completion. It fails, without a word, once a segment has matched. */
    void (*recall)(struct link *link, const void *argument, struct completion recalled);

    /* Returns whether anything arrived or completed. */
    bool (*poll)(struct link *link, packet_handler *handler, void *argument);

    /* Whether a packet is partly here, so that its sender depends on further polls. */
    bool (*is_receiving_packet)(const struct link *link);

    /* Seconds on a clock that never steps. */
    double (*now)(const struct link *link);

    /* Nothing may be outstanding. */
    void (*destroy)(struct link *link);

    /* So many further tags, from LINK_FIRST_DIRECT_TAG on, are for segments that bypass the engine.
     * Those cannot be recalled, and need poll_direct() to complete, though poll() may do it too. */
    unsigned direct_tags;
    bool (*poll_direct)(struct link *link);
};

#endif
