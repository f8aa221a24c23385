/*
 * Runs sparse exchanges over an engine, under the engine's rules for threads and completions.
 *
 * Where senders are unknown this is NBX: each manifest is answered by an ACK, and a rank that
 * has all its ACKs enters a barrier. Once that ends, every manifest has arrived.
 */
#ifndef RAMIFY_EXCHANGE_EXCHANGER_H
#define RAMIFY_EXCHANGE_EXCHANGER_H

#include "engine/engine.h"
#include "exchange/exchange.h"

/* Ranks that start their exchanges in the same order. */
struct space {
    uint64_t id;        /* below 2^62, and equal on those ranks */
    const int *members; /* their ranks in the engine; NULL if they are the same */
    struct plan wish;   /* for payloads */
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

/* When nothing more will arrive: complete an exchange that is still running, as cancelled. */
void exchanger_abandon(struct exchange *exchange);

/* The line of a hang report for whatever owns a running exchange. */
void exchanger_report(const void *owner, double age, struct report *report);

/* The program starts no more exchanges. Once nothing holds the exchanger either, ranks that wait
 * for one are told so, and what comes for one is dropped with a warning. */
void exchanger_close(struct exchanger *exchanger);

/* From any thread: something else, such as a callback, may start an exchange until it lets go. */
void exchanger_hold(struct exchanger *exchanger);
void exchanger_let_go(struct exchanger *exchanger);

/* Answer the protocol messages that the engine has delivered, and ask after silent senders. Returns
 * whether there was anything to do. */
bool exchanger_advance(struct exchanger *exchanger);

/* Grows with each exchange, protocol message and hold that it handles. From any thread. */
uint64_t exchanger_activity(const struct exchanger *exchanger);

#endif
