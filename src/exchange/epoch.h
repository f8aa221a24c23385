/* An epoch is one exchange while it runs, numbered in its space. The exchanger's parts share it. */
#ifndef RAMIFY_EXCHANGE_EPOCH_H
#define RAMIFY_EXCHANGE_EPOCH_H

#include <stdatomic.h>

#include "exchange/exchanger.h"
#include "exchange/protocol.h"
#include "util/hash.h"

struct exchanger {
    struct engine *engine;
    struct epoch *epochs;      /* that are running */
    struct history *histories; /* by space */
    struct protocol_message *unread;
    struct known_sender *unasked; /* in the order in which the waits for them began */
    _Atomic uint64_t activity, holds;
    bool is_closing, starts_no_more;
};

struct epoch {
    struct epoch_key key;
    struct exchanger *exchanger;
    UT_hash_handle hh;

    struct exchange *exchange;
    struct space space;
    struct completion done;
    uint64_t references; /* sends and receives, and the known senders or the barrier */

    struct known_sender *senders; /* by their rank in the engine */
    size_t sender_count;

    /* Before this rank arrives at the barrier, and before it leaves. */
    uint64_t awaited_arrivals; /* ACKs and children */
    int awaited_releases;      /* from its parent or, at a root, from every root */
    struct engine_wait barrier;
};

/* epoch.c. A new epoch has one reference. */
struct epoch *epoch_create(struct exchanger *exchanger, struct epoch_key key,
                           const struct space *space, struct exchange *exchange,
                           struct completion done);
struct epoch *epoch_find(struct exchanger *exchanger, struct epoch_key key);
int epoch_engine_rank(const struct epoch *epoch, int rank);

/* Take a reference, which the completion releases. Releasing the last ends the epoch. */
struct completion epoch_retain(struct epoch *epoch);
void epoch_release(void *epoch);

/* Fills in the head, but for the kind, the count and extra flags. Takes the message. */
void epoch_post(struct epoch *epoch, int rank, struct protocol_message *message);

/* dispatch.c: send the manifests and payloads, and return how many manifests there are. */
uint64_t dispatch_parcels(struct epoch *epoch);

/* intake.c */
void intake_start(struct epoch *epoch);
void intake_read(struct epoch *epoch, struct protocol_message *manifest);

/* senders.c. The wait needs intake_start() first, and those that end it need a reference. */
void senders_await(struct epoch *epoch);
void senders_note_manifest(struct epoch *epoch, int origin);
void senders_read_answer(struct epoch *epoch, int origin, enum protocol_answer answer);
void senders_give_up(struct epoch *epoch);

/* Send the queries that are due, and return whether there were any. */
bool senders_ask(struct exchanger *exchanger);

/* consensus.c */
void consensus_start(struct epoch *epoch, uint64_t manifests);
void consensus_read(struct epoch *epoch, const struct protocol_head *head);
void consensus_give_up(struct epoch *epoch);

/* stray.c: takes a valid message that has no epoch. */
void stray_read(struct engine *engine, struct protocol_message *message, bool has_ended);

#endif
