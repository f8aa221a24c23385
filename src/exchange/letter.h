/*
 * What exchangers say to each other. Letters are engine messages that need no receive.
 *
 * A manifest lists all that its sender has for the recipient in one round. After the entries come
 * the payloads that are small enough to be enclosed; the others travel as messages of their own.
 */
#ifndef RAMIFY_EXCHANGE_LETTER_H
#define RAMIFY_EXCHANGE_LETTER_H

#include <stdalign.h>

#include "engine/engine.h"

enum {
    LETTER_LARGEST_ENCLOSURE = 1 << 10
};

enum letter_kind {
    LETTER_MANIFEST = 1,
    LETTER_RECEIPT, /* for a manifest */
    LETTER_ARRIVED, /* up a barrier's tree: every manifest of this subtree has its receipt */
    LETTER_RELEASE, /* from its root to the other roots, and then down */
};

enum letter_flags {
    LETTER_KNOWS_SENDERS = 1,
    LETTER_MISADDRESSED = 2, /* its sender dropped a message that may have been for this rank */
};

struct round_key {
    uint64_t space, number;
};

struct letter_head {
    struct round_key round;
    uint32_t kind, flags;
    int32_t source; /* in the space */
    uint32_t entry_count;
};

enum entry_state {
    ENTRY_ENCLOSED,
    ENTRY_APART,
    ENTRY_LOST,
};

struct entry {
    uint64_t length, count;
    uint32_t signature, state;
};

struct letter {
    struct letter *prev, *next;
    struct engine_receive receive; /* on the way in */
    void *owner;
    size_t length;
    alignas(max_align_t) struct letter_head head;
    struct entry entries[];
};

/* Its bytes start at `head`, and are not initialised. Release with free(). */
struct letter *letter_create(size_t length, void *owner);

/* Where the first enclosure starts, and how far the next lies from an entry's. */
size_t letter_enclosures_offset(size_t entry_count);
size_t entry_enclosure_size(const struct entry *entry);

/* Whether the entries and enclosures fill it exactly. */
bool letter_is_valid(const struct letter *letter);

/* The engine's names for a payload that travels apart. */
uint64_t payload_channel(struct round_key round);
uint64_t payload_tag(struct round_key round, uint32_t index);

#endif
