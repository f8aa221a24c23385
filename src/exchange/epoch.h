/* An epoch is one exchange while it runs, numbered in its space. The exchanger's parts share it. */
#ifndef RAMIFY_EXCHANGE_EPOCH_H
#define RAMIFY_EXCHANGE_EPOCH_H

#include <stdatomic.h>

#include "exchange/exchanger.h"
#include "exchange/protocol.h"
#include "util/hash.h"

struct exchanger {
    struct engine *engine;
    struct epoch *epochs;
    struct protocol_message *unread;
    _Atomic uint64_t activity;
};

/* Made by the start of its exchange or by a protocol message, whichever comes first. */
struct epoch {
    struct epoch_key key;
    struct exchanger *exchanger;
    struct protocol_message *early; /* those that came before the start */
    UT_hash_handle hh;

    struct exchange *exchange;
    struct space space;
    struct completion done;
    uint64_t references; /* sends and receives, and the known senders or the barrier */

    /* Before this rank arrives at the barrier, and before it leaves. */
    uint64_t awaited_arrivals; /* ACKs and children */
    int awaited_releases;      /* from its parent or, at a root, from every root */
};

/* epoch.c */
struct epoch *epoch_of(struct exchanger *exchanger, struct epoch_key key);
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

/* consensus.c */
void consensus_start(struct epoch *epoch, uint64_t manifests);
void consensus_read(struct epoch *epoch, const struct protocol_head *head);

#endif
