/*
 * What exchangers say to each other. These are engine messages that need no receive.
 *
 * A manifest lists all that its sender has for the recipient in one epoch. After the entries come
 * the payloads that are small enough to go inline; the others travel as messages of their own.
 */
#ifndef RAMIFY_EXCHANGE_PROTOCOL_H
#define RAMIFY_EXCHANGE_PROTOCOL_H

#include <stdalign.h>

#include "engine/engine.h"

enum {
    PROTOCOL_MAX_INLINE = 1 << 10
};

enum protocol_kind {
    PROTOCOL_MANIFEST = 1,
    PROTOCOL_ACK,     /* for a manifest */
    PROTOCOL_ARRIVED, /* up a barrier's tree: every manifest of this subtree has its ACK */
    PROTOCOL_RELEASE, /* from its root to the other roots, and then down */
};

enum protocol_flags {
    PROTOCOL_KNOWS_SENDERS = 1,
    PROTOCOL_MISADDRESSED = 2, /* its sender dropped a message that may have been for this rank */
};

struct epoch_key {
    uint64_t space, number;
};

struct protocol_head {
    struct epoch_key epoch;
    uint32_t kind, flags;
    int32_t source; /* in the space */
    uint32_t entry_count;
};

enum entry_state {
    ENTRY_INLINE,
    ENTRY_APART,
    ENTRY_LOST,
};

struct entry {
    uint64_t length, count;
    uint32_t signature, state;
};

struct protocol_message {
    struct protocol_message *prev, *next;
    struct engine_receive receive; /* on the way in */
    void *owner;
    size_t length;
    alignas(max_align_t) struct protocol_head head;
    struct entry entries[];
};

/* Its bytes start at `head`, and are not initialised. Release with free(). */
struct protocol_message *protocol_message_create(size_t length, void *owner);

/* Where the first inline payload starts, and how far the next lies from an entry's. */
size_t protocol_inline_offset(size_t entry_count);
size_t entry_inline_size(const struct entry *entry);

/* Whether the entries and inline payloads fill it exactly. */
bool protocol_message_is_valid(const struct protocol_message *message);

/* The engine's names for a payload that travels apart. */
uint64_t payload_channel(struct epoch_key epoch);
uint64_t payload_tag(struct epoch_key epoch, uint32_t index);

#endif
