/*
 * What exchangers say to each other. These are engine messages that need no receive. Their
 * channel names the space, and their tag the epoch.
 *
 * A manifest lists all that its sender has for the recipient in one epoch. After the entries come
 * the payloads that are small enough to go inline; the others travel as messages of their own.
 *
 * A bundle is what one hop of the overlay carries. It holds manifests, and a notice for each
 * manifest that goes straight to its recipient.
 *
 * A query asks a silent sender whether it has started an epoch. It and its answer are empty, which
 * tells them from a manifest as soon as the header comes.
 */
#ifndef RAMIFY_EXCHANGE_PROTOCOL_H
#define RAMIFY_EXCHANGE_PROTOCOL_H

#include "engine/engine.h"
#include "exchange/arena.h"

enum {
    PROTOCOL_MAX_INLINE = 1 << 10,

    /* A longer payload goes through the engine, whose segments urgent data can pass, and which can
     * consume a message that has no room. */
    PROTOCOL_MAX_DIRECT = 4 << 20,

    /* Patterns have the direct tags above it. */
    PROTOCOL_DIRECT_TAG = LINK_FIRST_DIRECT_TAG,
};

/* No exchange has this space: its messages are those of patterns. */
#define PROTOCOL_PATTERN_SPACE ((UINT64_C(1) << 62) - 1)

enum protocol_kind {
    PROTOCOL_MANIFEST = 1,
    PROTOCOL_NOTICE,
    PROTOCOL_BUNDLE,
};

enum protocol_flags {
    PROTOCOL_KNOWS_SENDERS = 1,
    PROTOCOL_ASKS = 2,         /* the next epoch has the replies */
    PROTOCOL_MISADDRESSED = 4, /* its sender dropped a message that may have been for this rank */
    PROTOCOL_UNCOUNTED = 8,    /* the payloads are Ramify's own */
};

/* In the top bits of an empty message's tag. */
enum protocol_answer {
    ANSWER_NONE, /* a query, which waits for its epoch as a manifest does */
    ANSWER_STARTED,
    ANSWER_NEVER,
};

struct epoch_key {
    uint64_t space, number;
};

enum entry_state {
    ENTRY_INLINE,
    ENTRY_APART,  /* through the engine */
    ENTRY_DIRECT, /* as one segment of the link, once the senders are found */
    ENTRY_LOST,
};

struct entry {
    uint64_t length, count;
    uint32_t signature, state;
};

/* It starts a message, and each item of a bundle. Ranks are those of the space. */
struct protocol_head {
    alignas(max_align_t) uint16_t kind;
    uint16_t flags;
    int32_t source;
    union {
        int32_t target;
        uint32_t vote; /* of a bundle: the highest that its sender has heard of */
    };
    uint32_t entry_count;
    struct entry entries[];
};

/* A message on its way in. */
struct protocol_message {
    struct protocol_message *prev, *next;
    struct epoch *epoch; /* of which it holds a reference; NULL if that is not running */
    struct exchanger *exchanger;
    struct epoch_key key;
    struct engine_receive receive;
    size_t length;
    alignas(max_align_t) unsigned char bytes[];
};

static inline struct protocol_head *protocol_head_of(struct protocol_message *message)
{
    return (struct protocol_head *)(void *)message->bytes;
}

/* Where the first inline payload starts, and how far the next lies from an entry's. */
static inline size_t protocol_inline_offset(size_t entry_count)
{
    return arena_round_up(sizeof(struct protocol_head) + entry_count * sizeof(struct entry));
}

static inline size_t entry_inline_size(const struct entry *entry)
{
    return entry->state == ENTRY_INLINE ? arena_round_up(entry->length) : 0;
}

/* The length of the manifest or notice that starts there, or 0 if none does within `room`. */
size_t protocol_measure(const struct protocol_head *head, size_t room);

/* How many of the program's bytes it carries inline. */
uint64_t protocol_payload_bytes(const struct protocol_head *head);

/* Ends the job unless its sender has the same kind of exchange as these flags. */
void protocol_check_kind(const struct protocol_head *head, struct epoch_key epoch, unsigned flags);

/* The bytes are borrowed until `done`. Ranks are the engine's. */
void protocol_send(struct engine *engine, int rank, struct epoch_key epoch, struct span bytes,
                   struct interest interest, struct completion done);
void protocol_ask(struct engine *engine, int rank, struct epoch_key epoch);
void protocol_answer(struct engine *engine, int rank, struct epoch_key epoch,
                     enum protocol_answer answer);

uint64_t protocol_channel(struct epoch_key epoch);
struct epoch_key protocol_key(uint64_t channel, uint64_t tag);
enum protocol_answer protocol_answer_in(uint64_t tag);

/* The engine's names for a payload that travels apart. */
uint64_t payload_channel(struct epoch_key epoch);
uint64_t payload_tag(struct epoch_key epoch, uint32_t index);

#endif
