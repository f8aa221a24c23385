/*
 * The flow control between an origin and each of its recipients, whatever route lies between them.
 *
 * Credit is a recipient's promise to take a message, into a posted receive or into the pool. An
 * origin starts with some, spends it on each header, and gets it back while the recipient has room.
 * A header without credit is a request, which the recipient may decline for the time being. Each
 * request takes one of the origin's slots, which come back in the same way.
 */
#ifndef RAMIFY_ENGINE_CREDIT_H
#define RAMIFY_ENGINE_CREDIT_H

#include "engine/control.h"
#include "engine/wait.h"

enum reservation_state {
    RESERVATION_NONE,
    RESERVATION_HEADER, /* of a synchronous message */
    RESERVATION_DECLINED,
    RESERVATION_GRANTED,
    RESERVATION_STORED, /* its memory is allocated */
};

/* Room within the early limit for one message. */
struct reservation {
    enum reservation_state state;
    int origin;
    uint64_t tag, length, serial;
    bool is_awaited;           /* it was granted to break a deadlock, and has not landed */
    struct completion granted; /* runs if it is granted after it was declined */
    struct reservation *prev, *next;
};

struct credit {
    struct control *control;
    struct engine_counters *counters;
    const struct waits *waits;
    struct account *accounts; /* by rank; NULL if there is no limit on any rank */
    int64_t initial, slots;   /* in each account */

    uint64_t limit;
    int64_t held, stored, promised, growth;
    struct reservation *declined; /* oldest first */
    struct account *starved;      /* those whose slots wait for room */
    uint64_t waits_seen;
    uint64_t moves; /* how often the oldest declined message has changed */

    /* As of this tick, the system has the memory for the first amount, and not for the second. */
    int64_t available, unavailable;

    unsigned waivers;
    bool has_room_for_declined, has_room_for_slots; /* perhaps, since they were last searched */
    bool is_overdrawn, has_warned;
};

/* UINT64_MAX stands for no limit. `least_limit` must be the same on all ranks. */
void credit_init(struct credit *credit, struct control *control, struct engine_counters *counters,
                 const struct waits *waits, uint64_t limit, uint64_t least_limit);
void credit_destroy(struct credit *credit);

/* At the origin, each header first takes a slot. Spending then frees that again, or fails where the
 * credit does not cover the message. */
bool credit_take_slot(struct credit *credit, int recipient);
bool credit_spend(struct credit *credit, int recipient, uint64_t length);
bool credit_take_grant(struct credit *credit, int recipient, struct grant grant);

/* At the recipient, for each header: first note what it spent, then reserve room unless it has
 * matched, and then replenish. */
void credit_note_spent(struct credit *credit, int origin, uint64_t length, bool has_credit);

/* Returns whether it is granted now, as it is if it `has_credit`. */
bool credit_reserve(struct credit *credit, struct reservation *reservation, bool has_credit);

/* For a message whose payload waits for the match in any case. */
void credit_reserve_header(struct credit *credit, struct reservation *reservation);

/* `was_short` says that the origin lacked the credit for this message, and wants more. */
void credit_replenish(struct credit *credit, int origin, uint64_t length, bool was_short);

/* In any state. Other reservations may be granted at a release. */
void credit_note_stored(struct credit *credit, struct reservation *reservation);
void credit_note_landed(struct credit *credit, struct reservation *reservation);
void credit_release(struct credit *credit, struct reservation *reservation);

/* Before the reservations are dropped without a release. */
void credit_forget_declined(struct credit *credit);

/* The first at each step, and the second once in each tick. */
void credit_advance(struct credit *credit);
void credit_sweep(struct credit *credit);

/* Whether some origin may be waiting for room here. */
bool credit_holds_back(const struct credit *credit);

/* Set the flag of each such origin, by rank. */
void credit_flag_held_origins(const struct credit *credit, bool origins[]);

/* Pass the limit for the message that an origin is blocked on, if that is here. */
bool credit_break_deadlock(struct credit *credit, int origin, const struct blocked *blocked);

void credit_waive_limit(struct credit *credit, bool waive);

#endif
