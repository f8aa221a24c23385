/*
 * The flow control between an origin and each of its recipients, whatever route lies between them.
 *
 * Credit is a recipient's promise to take a message, into a posted receive or into the pool. An
 * origin starts with some, spends it on each header, and gets it back while the recipient has room.
 * A header without credit is a request, which the recipient may decline for the time being.
 */
#ifndef RAMIFY_ENGINE_CREDIT_H
#define RAMIFY_ENGINE_CREDIT_H

#include "engine/control.h"
#include "engine/message.h"

enum reservation_state {
    RESERVATION_NONE,
    RESERVATION_GRANTED,
    RESERVATION_DECLINED,
};

/* Room within the early limit for one message. */
struct reservation {
    enum reservation_state state;
    int origin;
    uint64_t tag, length;
    struct completion granted; /* runs if it is granted after it was declined */
    struct reservation *prev, *next;
};

struct credit {
    struct control *control;
    struct engine_counters *counters;
    struct account *accounts; /* by rank; NULL if there is no limit on any rank */
    int64_t initial;          /* in each account */

    uint64_t limit;
    int64_t held, promised, growth;
    struct reservation *declined; /* oldest first */

    /* What lifts the limit. */
    double pressure; /* seconds of stall */
    double updated_at, released_at;
    unsigned waivers;
    bool has_new_room; /* since the declined messages were last searched for ones that fit */
    bool is_overdrawn, has_warned;
};

/* UINT64_MAX stands for no limit. `least_limit` must be the same on all ranks. */
void credit_init(struct credit *credit, struct control *control, struct engine_counters *counters,
                 uint64_t limit, uint64_t least_limit);
void credit_destroy(struct credit *credit);

/* At the origin. Spending fails where the credit does not cover the message. */
bool credit_spend(struct credit *credit, int recipient, uint64_t length);
bool credit_take_grant(struct credit *credit, int recipient, uint64_t bytes);

/* At the recipient, for each header that is not synchronous: first note what it spent, then reserve
 * room unless it has matched, and then replenish. */
void credit_note_spent(struct credit *credit, int origin, uint64_t length);

/* Returns whether it is granted now, as it is if it `is_promised`. */
bool credit_reserve(struct credit *credit, struct reservation *reservation, bool is_promised);

/* `was_short` says that the origin lacked the credit for this message, and wants more. */
void credit_replenish(struct credit *credit, int origin, uint64_t length, bool was_short);

/* In any state. Other reservations may be granted at once. */
void credit_release(struct credit *credit, struct reservation *reservation);

/* Before the reservations are dropped without a release. */
void credit_forget_declined(struct credit *credit);

/* Lift the limit as time passes while declined messages wait. */
void credit_advance(struct credit *credit);

void credit_waive_limit(struct credit *credit, bool waive);

#endif
