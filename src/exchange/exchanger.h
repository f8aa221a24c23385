/*
 * Runs sparse exchanges over an engine, under the engine's rules for threads and completions.
 *
 * Where senders are unknown, they are found along an overlay, which short messages take too.
 */
#ifndef RAMIFY_EXCHANGE_EXCHANGER_H
#define RAMIFY_EXCHANGE_EXCHANGER_H

#include "engine/engine.h"
#include "exchange/exchange.h"

/* Ranks that start their exchanges in the same order. */
struct space {
    uint64_t id;         /* below 2^62 - 1, and equal on those ranks */
    const int *members;  /* their ranks in the engine; NULL if they are the same */
    struct plan wish;    /* for payloads */
    bool has_direct_tag; /* at most one space of an exchanger may, if the link has such tags */
};

struct exchanger;

struct exchanger *exchanger_create(struct engine *engine);

/* Use another engine, before any rank has started an exchange on the first. */
void exchanger_move(struct exchanger *exchanger, struct engine *engine);

/* No exchange may be running. Warns of those that only other ranks started. */
void exchanger_destroy(struct exchanger *exchanger);

/* The exchange and the members are borrowed until `done`. */
void exchanger_start(struct exchanger *exchanger, struct space *space, struct exchange *exchange,
                     struct completion done);

/* Send what has been added to an exchange of replies since its start. See replies.h. */
void exchanger_reply(struct exchange *exchange);

/* When nothing more will arrive: complete an exchange that is still running, as cancelled. */
void exchanger_abandon(struct exchange *exchange);

/* The lines of a hang report for an exchange, which need not be running. */
void exchanger_report(const struct exchange *exchange, double age, struct report *report);

struct patterns *exchanger_patterns(struct exchanger *exchanger);

/* The program starts no more exchanges. Once nothing holds the exchanger either, ranks that wait
 * for one are told so, and what comes for one is dropped with a warning. */
void exchanger_close(struct exchanger *exchanger);

/* From any thread: something else, such as a callback, may start an exchange until it lets go. */
void exchanger_hold(struct exchanger *exchanger);
void exchanger_let_go(struct exchanger *exchanger);

/* Answer the protocol messages that the engine has delivered, and ask after silent senders. Returns
 * whether there was anything to do. */
bool exchanger_advance(struct exchanger *exchanger);

/* For a waiter: a cheaper form of advancing both the engine and the exchanger. See engine_poll().
 */
bool exchanger_poll(struct exchanger *exchanger);

/* Grows with each exchange, protocol message and hold that it handles. From any thread. */
uint64_t exchanger_activity(const struct exchanger *exchanger);

#endif
