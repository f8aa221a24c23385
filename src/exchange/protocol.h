/*
 * What exchangers say to each other. These are engine messages that need no receive. Their
 * channel names the space, and their tag the epoch.
 *
 * A manifest lists all that its sender has for the recipient in one epoch. After the entries come
 * the payloads that are small enough to go inline; the others travel as messages of their own.
 *
 * A query asks a silent sender whether it has started an epoch. It and its answer are empty, which
 * tells them from a manifest as soon as the header comes.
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

/* In the top bits of an empty message's tag. */
enum protocol_answer {
    ANSWER_NONE, /* a query, which waits for its epoch as a manifest does */
    ANSWER_STARTED,
    ANSWER_NEVER,
};

struct epoch_key {
    uint64_t space, number;
};

struct protocol_head {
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
    struct epoch *epoch; /* of which it holds a reference; NULL if that is not running */

    /* On the way in. */
    struct exchanger *exchanger;
    struct epoch_key key;
    struct engine_receive receive;

    size_t length;
    alignas(max_align_t) struct protocol_head head;
    struct entry entries[];
};

/* Its bytes start at `head`, and are not initialised. Release with free(). */
struct protocol_message *protocol_message_create(size_t length);

/* Where the first inline payload starts, and how far the next lies from an entry's. */
size_t protocol_inline_offset(size_t entry_count);
size_t entry_inline_size(const struct entry *entry);

/* Whether the entries and inline payloads fill it exactly. */
bool protocol_message_is_valid(const struct protocol_message *message);

/* Ends the job unless its sender agrees. */
void protocol_check_senders(const struct protocol_message *message, bool are_known);

/* The message is borrowed until `done`. Ranks are the engine's. */
void protocol_send(struct engine *engine, int rank, struct epoch_key epoch,
                   const struct protocol_message *message, struct interest interest,
                   struct completion done);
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
