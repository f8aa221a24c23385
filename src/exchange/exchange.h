/* One rank's part in one sparse exchange: what it sends, what it expects, and what has arrived. One
 * thread builds it, an exchanger runs it, and then it may be read. */
#ifndef RAMIFY_EXCHANGE_EXCHANGE_H
#define RAMIFY_EXCHANGE_EXCHANGE_H

#include <stdbool.h>

#include <ramify/exchange.h>

#include "engine/message.h"
#include "exchange/arena.h"
#include "util/completion.h"
#include "util/vector.h"

/* Its index must fit in a tag, beside the epoch. */
enum {
    EXCHANGE_MAX_PARCELS = INT32_MAX
};

/* A message on its way out. */
struct parcel {
    int rank;
    bool lost; /* to an error, of which its recipient is told instead */
    bool is_on_device;
    uint32_t signature; /* of the fields of its records; 0 for a plain buffer */
    const void *data;
    uint64_t length, count;
    void *owned; /* freed with the exchange */
};

struct expectation {
    int rank;
    size_t sequence, count;
};

struct delivery {
    ramify_message message;
    uint32_t signature;
    bool is_direct;
    bool is_dropped; /* such ones stay only among questions */
};

struct exchange {
    int rank, size;
    bool knows_senders;
    bool asks, replies; /* see replies.h */
    bool is_uncounted;  /* its messages are Ramify's own, and no part of the statistics */
    bool has_priority;
    int priority;
    struct interest interest; /* in its sends, while it runs */
    ramify_allocator allocator;
    void *allocator_argument;
    bool allocates_on_device;

    ramify_status status;
    bool misaddressed; /* a message was dropped, and nobody knows whom it was for */

    /* Where senders are unknown, all ranks end with the highest that any has started with. */
    uint32_t vote;

    UT_array parcels, expectations, deliveries;
    bool is_unsorted, has_dropped; /* of the deliveries */
    struct arena arena;            /* whoever runs it may take from it */
    struct epoch *epoch;           /* while it runs */
};

/* With nothing in it yet. */
struct exchange exchange_empty(int rank, int size, bool knows_senders);

static inline const struct delivery *exchange_delivery(const struct exchange *exchange,
                                                       size_t position)
{
    return (const struct delivery *)utarray_front(&exchange->deliveries) + position;
}

/* Log the cause, and evaluate to the status, which the exchange keeps if it is its first error. */
#define EXCHANGE_FAIL(exchange, status, ...) \
    (log_error(__VA_ARGS__), exchange_note_error(exchange, status))

ramify_status exchange_note_error(struct exchange *exchange, ramify_status status);

/* Both check the rank, which may be RAMIFY_EVERY_RANK. `function` is for the log. */
ramify_status exchange_add(struct exchange *exchange, const char *function, struct parcel parcel);
ramify_status exchange_expect(struct exchange *exchange, const char *function, int rank,
                              size_t count);

void exchange_deliver(struct exchange *exchange, const struct delivery *delivery);

/* Order the deliveries by source and index. The second also removes those that were dropped. */
void exchange_sort(struct exchange *exchange);
void exchange_conclude(struct exchange *exchange);

/* Frees what it holds. */
void exchange_clear(struct exchange *exchange);

#endif
