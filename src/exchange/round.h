/* An exchange while it runs: what the exchanger's parts share. */
#ifndef RAMIFY_EXCHANGE_ROUND_H
#define RAMIFY_EXCHANGE_ROUND_H

#include <stdatomic.h>

#include "exchange/exchanger.h"
#include "exchange/letter.h"
#include "util/hash.h"

struct exchanger {
    struct engine *engine;
    struct round *rounds;
    struct letter *unread;
    _Atomic uint64_t activity;
};

/* Made by the start of its exchange or by a letter, whichever comes first. */
struct round {
    struct round_key key;
    struct exchanger *exchanger;
    struct letter *early; /* those that came before the start */
    UT_hash_handle hh;

    struct exchange *exchange;
    struct space space;
    struct completion done;
    uint64_t debts; /* sends and receives, and the known senders or the barrier */

    /* Before this rank arrives at the barrier, and before it leaves. */
    uint64_t awaited_arrivals; /* receipts and children */
    int awaited_releases;      /* from its parent or, at a root, from every root */
};

/* round.c */
struct round *round_of(struct exchanger *exchanger, struct round_key key);
int round_engine_rank(const struct round *round, int rank);

/* For one more debt. Paying the last ends the round. */
struct completion round_borrow(struct round *round);
void round_pay(void *round);

/* Fills in the head, but for the kind, the count and extra flags. Takes the letter. */
void round_post(struct round *round, int rank, struct letter *letter);

/* dispatch.c: send the manifests and payloads, and return how many manifests there are. */
uint64_t dispatch_parcels(struct round *round);

/* intake.c */
void intake_start(struct round *round);
void intake_read(struct round *round, struct letter *manifest);

/* consensus.c */
void consensus_start(struct round *round, uint64_t manifests);
void consensus_read(struct round *round, const struct letter_head *head);

#endif
