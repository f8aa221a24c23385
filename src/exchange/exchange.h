/* One rank's part in one sparse exchange: what it sends, what it expects, and what has arrived. One
 * thread builds it, an exchanger runs it, and then it may be read. */
#ifndef RAMIFY_EXCHANGE_EXCHANGE_H
#define RAMIFY_EXCHANGE_EXCHANGE_H

#include <stdbool.h>

#include <ramify/exchange.h>

#include "engine/message.h"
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
    bool owns_data;
};

struct exchange {
    int rank, size;
    bool knows_senders;
    int priority;
    struct interest interest; /* in its sends, while it runs */
    ramify_allocator allocator;
    void *allocator_argument;
    bool allocates_on_device;

    ramify_status status;
    bool misaddressed; /* a message was dropped, and nobody knows whom it was for */

    UT_array parcels, expectations, deliveries;
    struct protocol_message *manifests; /* small payloads stay in them */
    struct epoch *epoch;                /* while it runs */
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

/* Frees what it holds. */
void exchange_clear(struct exchange *exchange);

#endif
