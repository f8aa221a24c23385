/*
 * The engine: matching, relaying and scheduling over a link.
 *
 * It never blocks, starts no thread and takes no lock: one thread at a time may call it. It moves
 * bytes only in engine_advance(). Completions may run inside any call, even the one that starts
 * their operation, and must not call the engine. Callers check ranks against the link's size.
 */
#ifndef RAMIFY_ENGINE_ENGINE_H
#define RAMIFY_ENGINE_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

#include "link/link.h"
#include "schedule/plan.h"
#include "util/completion.h"
#include "util/report.h"

/* Keeps a route within the 2 GiB that one MPI message can hold. */
enum {
    ENGINE_MAX_RECIPIENTS = 1 << 24
};

#define ENGINE_MAX_LENGTH (UINT64_C(1) << 48)

/* Channels from here up are the exchanger's. On the open one, messages need no posted receive. */
#define ENGINE_FIRST_RESERVED_CHANNEL (UINT64_C(1) << 63)
#define ENGINE_OPEN_CHANNEL UINT64_MAX

/* Bytes are payload only, and leave out what a rank sends to itself. */
struct engine_counters {
    uint64_t sends;      /* one for each recipient */
    uint64_t multicasts; /* messages with more than one recipient */
    uint64_t receives;
    uint64_t sent_bytes; /* relayed ones included */
    uint64_t relayed_bytes;
    uint64_t received_bytes;
    uint64_t peak_early_bytes;
    uint64_t declined; /* early messages that had to be fetched later */
};

struct engine_recipient {
    int rank, priority;
    uint64_t tag;
};

struct engine_message {
    const void *data; /* borrowed until `done` */
    uint64_t length;
    uint64_t channel; /* separates the tag spaces of one origin */
    const struct engine_recipient *recipients;
    uint32_t recipient_count;
    struct plan wish;

    /* Unless NULL: messages that are unfinished together and have the same identity have the same
     * bytes. They may leave as one multicast, and then complete together. */
    const void *identity;

    bool synchronous; /* no payload leaves, and `done` waits, until a receive has matched */
    struct completion done;
};

/* The caller's memory, lent to the engine until `done` or a successful cancellation. */
struct engine_receive {
    int origin;
    uint64_t channel, tag;

    /* Called at the match, under the rules of a completion: where to put `length` bytes. If it
     * returns NULL, the message is consumed without being stored. */
    void *(*place)(struct engine_receive *receive, uint64_t length);
    struct completion done;

    struct engine_receive *prev, *next; /* the engine's */
};

struct engine;
struct tally;

struct engine_setup {
    /* Every rank advances its engine at all times. Without that, nobody relays, nothing is
     * confirmed, and no peer's silence delays the traffic to another. */
    bool peers_listen;

    /* In bytes, for what has come before its receive and for what waits to be relayed. 0 means no
     * limit, as does a job whose peers do not listen. */
    uint64_t early_limit, relay_limit;

    const int *hosts; /* borrowed; equal for ranks that share one; NULL if none do */
    struct link_model links[LINK_CLASSES]; /* what is zero is learnt from traffic */
    struct engine_counters *counters;      /* borrowed, and added to */
    struct tally *tally;                   /* likewise; may be NULL */
};

/* Takes the link. */
struct engine *engine_create(struct link *link, const struct engine_setup *setup);

/* Nothing may be in transit and no receive posted. Warns of messages that nobody received. */
void engine_destroy(struct engine *engine);

void engine_send(struct engine *engine, const struct engine_message *message);
void engine_receive(struct engine *engine, struct engine_receive *receive);

/* Supplies the receive for a message on the open channel, under the rules of a completion. */
typedef struct engine_receive *engine_acceptor(void *argument, int origin, uint64_t length);

/* Before the engine first advances. */
void engine_accept(struct engine *engine, engine_acceptor *acceptor, void *argument);

/* Withdraw a receive that was posted, without running its completion. Fails once it has matched. */
bool engine_cancel(struct engine *engine, struct engine_receive *receive);

/*
 * Complete when every message sent so far is known at its destination, and matched if it can be.
 *
 * `listeners` flags, by rank, the only peers that may be waited for; NULL stands for all. It is
 * read only during the call.
 */
void engine_flush(struct engine *engine, const bool listeners[], struct completion done);

/* Complete after all that is in transit now: sending, relaying and arriving. Unmatched receives,
 * unmatched synchronous sends and what this rank has declined are not in transit. `listeners` is as
 * above. */
void engine_fence(struct engine *engine, const bool listeners[], struct completion done);

bool engine_in_transit(const struct engine *engine);

/* Whether nothing is in transit, and a flush has covered all that was sent. Once that holds on
 * every rank, with nothing started since the flushes, the engines may be destroyed. */
bool engine_is_settled(const struct engine *engine);

/* Take all early data while this rank waits for its senders to finish. Calls nest. */
void engine_waive_limit(struct engine *engine, bool waive);

/* List what is being relayed, and the arrivals that wait for a receive. */
void engine_report(const struct engine *engine, struct report *report);

struct link_model engine_link_model(const struct engine *engine, enum link_class link_class);

/* Do what can be done now, and return whether that was anything. */
bool engine_advance(struct engine *engine);

#endif
