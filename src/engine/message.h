/* What the engine's users hand to it. */
#ifndef RAMIFY_ENGINE_MESSAGE_H
#define RAMIFY_ENGINE_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "engine/datatype.h"
#include "schedule/plan.h"
#include "util/completion.h"

/* Keeps a header within 1 GiB. */
enum {
    ENGINE_MAX_RECIPIENTS = 1 << 24
};

#define ENGINE_MAX_LENGTH (UINT64_C(1) << 48)

/* Channels from here up are the exchanger's. On the open ones, an acceptor supplies the receives.
 */
#define ENGINE_FIRST_RESERVED_CHANNEL (UINT64_C(2) << 62)
#define ENGINE_FIRST_OPEN_CHANNEL (UINT64_C(3) << 62)

/* The counters leave out the exchanger's own messages. It adds the payloads that those carry. */
static inline bool channel_is_counted(uint64_t channel)
{
    return channel < ENGINE_FIRST_OPEN_CHANNEL;
}

enum {
    ENGINE_ANYONE = -1
};

/* Bytes are payload only, and leave out what a rank sends to itself. */
struct engine_counters {
    uint64_t sends;      /* one for each recipient */
    uint64_t multicasts; /* messages with more than one recipient */
    uint64_t receives;
    uint64_t sent_bytes; /* relayed ones included */
    uint64_t relayed_bytes;
    uint64_t received_bytes;
    uint64_t early_messages; /* those that came before their receive, and were not synchronous */
    uint64_t peak_early_bytes;
    uint64_t declined;  /* early messages that had to wait at their origin */
    uint64_t adoptions; /* relays that this rank's multicasts went round */
};

/* Whether the program is waiting for a send or a receive. */
enum interest_level {
    INTEREST_NONE,
    INTEREST_POSSIBLE, /* something depends on it */
    INTEREST_CERTAIN,  /* a thread waits for it, or tests it */
};

/* It is asked under the rules of a completion. Without a function, the level is "possible". */
struct interest {
    enum interest_level (*ask)(const void *argument);
    const void *argument;
};

static inline enum interest_level interest_ask(struct interest interest)
{
    return interest.ask != NULL ? interest.ask(interest.argument) : INTEREST_POSSIBLE;
}

/* A wait for a rank, or for ENGINE_ANYONE. Its fields are the engine's. */
struct engine_wait {
    int rank;
    uint64_t tick;
    struct interest interest;
    struct engine_wait *prev, *next;
};

enum engine_work {
    ENGINE_IDLE,
    ENGINE_STANDS_STILL, /* it has work, whose amount has not changed for seconds */
    ENGINE_WORKS,
};

/* What the engine cannot see of its program, for the search for deadlocks. Both functions run under
 * the rules of a completion, and NULL stands for one that says no. */
struct engine_program {
    /* Whether it has waited for other ranks, without the engine, since the last call. */
    bool (*waits_elsewhere)(void *argument);

    /* Whether it has work under way that will end without any message. */
    enum engine_work (*work)(void *argument);
    void *argument;
};

struct engine_recipient {
    int rank, priority;
    uint64_t tag;
};

struct engine_message {
    const void *data;                /* borrowed until `done` */
    const struct datatype *datatype; /* NULL if `data` points at contiguous bytes of the host */
    uint64_t length;
    uint64_t channel; /* separates the tag spaces of one origin */
    const struct engine_recipient *recipients;
    uint32_t recipient_count;
    struct plan wish;

    /* Unless NULL: messages that are unfinished together and have the same identity have the same
     * bytes. They may leave as one multicast, and then complete together, or the later may be
     * relayed by a recipient of the earlier. */
    const void *identity;

    bool synchronous;         /* no payload leaves, and `done` waits, until a receive has matched */
    struct interest interest; /* valid until `done` */
    struct completion done;

    uint64_t age_rank; /* the engine's; 0 from a caller */
};

/* The caller's memory, lent to the engine until `done` or a successful cancellation. */
struct engine_receive {
    int origin;
    uint64_t channel, tag;

    /* Called at the match, under the rules of a completion: where to put `length` bytes. If it
     * returns NULL, the message is consumed, and stored only if this rank relays it. */
    void *(*place)(struct engine_receive *receive, uint64_t length);
    const struct datatype *datatype; /* as in a message; place() may still change it */
    struct interest interest;        /* valid until the match */
    struct completion done;

    /* The engine's. */
    struct engine_receive *prev, *next;
    struct engine_wait wait;
};

/* Supplies the receive for a message on an open channel, under the rules of a completion. If it
 * returns NULL, the message is early data until engine_offer_again(). */
typedef struct engine_receive *engine_acceptor(void *argument, int origin, uint64_t channel,
                                               uint64_t tag, uint64_t length);

/* Runs before each record that is taken in. Unlike a completion it may send and receive, so what an
 * accepted message announces can land in place although it follows in the same packet. */
typedef void engine_reader(void *argument);

#endif
