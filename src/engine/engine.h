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

#include "engine/device.h"
#include "engine/message.h"
#include "link/link.h"
#include "util/report.h"

struct engine;
struct fabric;
struct tally;
struct transits;

struct engine_setup {
    /* Every rank advances its engine at all times. Without that, nobody relays, nothing is
     * acknowledged, and no peer's silence delays the traffic to another. */
    bool peers_listen;

    /* In bytes, for what has come before its receive and for what waits to be relayed. 0 means no
     * limit, as does a job whose peers do not listen. */
    uint64_t early_limit, relay_limit;

    /* The lowest early limit of any rank, from which all derive the credit that they start with. 0
     * stands for this rank's own. */
    uint64_t least_early_limit;

    const int
        *hosts; /* borrowed; below the link's size, and equal for ranks that share one; or NULL */
    const struct fabric *fabric;           /* borrowed; or NULL */
    struct link_model links[LINK_CLASSES]; /* what is not zero holds, whatever is measured */
    struct link_model measured;            /* of the network; zero if it was not */
    double segment_cost;                   /* likewise; as in plan.h */
    struct engine_program program;
    struct engine_counters *counters; /* borrowed, and added to */
    struct tally *tally;              /* likewise; may be NULL */
};

/* Takes the link. */
struct engine *engine_create(struct link *link, const struct engine_setup *setup);

/* Nothing may be in transit and no receive posted. Warns of messages that nobody received. */
void engine_destroy(struct engine *engine);

/* Once, before the first message or receive on a device. The link must be able to move such memory.
 * The device is borrowed until the engine is destroyed. */
void engine_use_device(struct engine *engine, struct device *device);

/* For bytes that came inside another message. A completion may call it. */
void engine_copy_to_device(struct engine *engine, void *to, const void *from, size_t length);

/* What an exchanger shares with its engine, for traffic on the link's direct tags and to count. */
struct engine_parts {
    struct link *link;
    const int *hosts; /* as in the setup */
    const struct link_model *links[LINK_CLASSES];
    struct transits *transits;
    struct engine_counters *counters;
    struct tally *tally;
};

struct engine_parts engine_parts(struct engine *engine);

void engine_send(struct engine *engine, const struct engine_message *message);
void engine_receive(struct engine *engine, struct engine_receive *receive);

/* Before the engine first advances. */
void engine_accept(struct engine *engine, engine_acceptor *acceptor, engine_reader *reader,
                   void *argument);

/* Offer the early messages with this open channel and tag to the acceptor, which must take them. */
void engine_offer_again(struct engine *engine, uint64_t channel, uint64_t tag);

/* Declare a wait that is no posted receive, so that a deadlock which includes it can be found. A
 * completion may call these three. A wait grows old when it has lasted some tens of milliseconds.
 */
void engine_begin_wait(struct engine *engine, struct engine_wait *wait, int rank);
void engine_end_wait(struct engine *engine, struct engine_wait *wait);
bool engine_wait_is_old(const struct engine *engine, const struct engine_wait *wait);

/* Withdraw a receive that was posted, without running its completion. Fails once it has matched. */
bool engine_cancel(struct engine *engine, struct engine_receive *receive);

/* Post all of one engine's posted receives in another instead, in their order. */
void engine_move_receives(struct engine *from, struct engine *to);

/* For an engine whose peers do not listen, and that sends no more. The first writes, by rank, how
 * many headers it has sent there. The second takes the counts of its peers, and tells whether those
 * headers have all come. */
void engine_count_headers(struct engine *engine, uint64_t sent[]);
bool engine_has_headers(const struct engine *engine, const uint64_t expected[]);

/* Whether nothing is in transit, no message waits for its receive, here or at a peer, and no flush
 * for its answer. */
bool engine_is_empty(const struct engine *engine);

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

/* Whether a receive is unfinished, or a wait has been declared. */
bool engine_awaits_data(const struct engine *engine);

/* What the engine has learnt of a class of links. */
const struct estimator *engine_estimator(const struct engine *engine, enum link_class link_class);

/* Whether nothing is in transit, and a flush has covered all that was sent. Once that holds on
 * every rank, with nothing started since the flushes, the engines may be destroyed. */
bool engine_is_settled(const struct engine *engine);

/* Take all early data while this rank waits for its senders to finish. Calls nest. */
void engine_waive_limit(struct engine *engine, bool waive);

/* List what is being relayed, and the arrivals that wait for a receive. */
void engine_report(const struct engine *engine, struct report *report);

/* The sending half of engine_advance(), for a caller that may not advance it again soon. */
void engine_push(struct engine *engine);

/* Only take what has come, and send what that allows. It reads no clock, and so is no substitute
 * for engine_advance(). Returns whether anything came or completed. */
bool engine_poll(struct engine *engine);

/* Do what can be done now, and return whether that was more than to look for stalls and deadlocks.
 */
bool engine_advance(struct engine *engine);

/* When, on the link's clock, it next has something to do although nothing has come or completed. */
double engine_next_due(struct engine *engine);

#endif
