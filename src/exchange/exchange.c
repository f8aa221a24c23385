#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "exchange/protocol.h"
#include "util/log.h"

struct rank_range {
    int first, end;
};

struct exchange exchange_empty(int rank, int size, bool knows_senders)
{
    return (struct exchange){ rank,
                              size,
                              knows_senders,
                              .parcels = VECTOR_OF(struct parcel),
                              .expectations = VECTOR_OF(struct expectation),
                              .deliveries = VECTOR_OF(struct delivery) };
}

ramify_status exchange_note_error(struct exchange *exchange, ramify_status status)
{
    if (exchange->status == RAMIFY_OK)
        exchange->status = status;
    return status;
}

/* Empty after an error. */
static struct rank_range ranks_of(struct exchange *exchange, const char *function, int rank)
{
    if (rank == RAMIFY_EVERY_RANK)
        return (struct rank_range){ 0, exchange->size };
    if (rank >= 0 && rank < exchange->size)
        return (struct rank_range){ rank, rank + 1 };
    EXCHANGE_FAIL(exchange, RAMIFY_ERR_INVALID,
                  "%s: rank %d is out of range: the ranks are 0 to %d", function, rank,
                  exchange->size - 1);
    return (struct rank_range){ 0, 0 };
}

ramify_status exchange_add(struct exchange *exchange, const char *function, struct parcel parcel)
{
    struct rank_range ranks = ranks_of(exchange, function, parcel.rank);
    ramify_status status = RAMIFY_OK;

    if (utarray_len(&exchange->parcels) + (size_t)(ranks.end - ranks.first) >
        EXCHANGE_MAX_PARCELS) {
        EXCHANGE_FAIL(exchange, RAMIFY_ERR_INVALID, "%s: over the limit of %d messages", function,
                      EXCHANGE_MAX_PARCELS);
        ranks.end = ranks.first;
    }
    if (ranks.first == ranks.end) {
        exchange->misaddressed = true;
        free(parcel.owned);
        return RAMIFY_ERR_INVALID;
    }
    if (parcel.length > ENGINE_MAX_LENGTH) {
        status = EXCHANGE_FAIL(exchange, RAMIFY_ERR_INVALID,
                               "%s: %" PRIu64 " bytes are over the limit of 256 TiB", function,
                               parcel.length);
        parcel.lost = true;
        parcel.length = 0;
    }
    for (parcel.rank = ranks.first; parcel.rank < ranks.end; parcel.rank++) {
        utarray_push_back(&exchange->parcels, &parcel);
        parcel.owned = NULL;
    }
    return status;
}

ramify_status exchange_expect(struct exchange *exchange, const char *function, int rank,
                              size_t count)
{
    struct rank_range ranks = ranks_of(exchange, function, rank);
    struct expectation expectation = { .count = count };

    if (utarray_len(&exchange->expectations) + (size_t)(ranks.end - ranks.first) >
        EXCHANGE_MAX_PARCELS)
        return EXCHANGE_FAIL(exchange, RAMIFY_ERR_INVALID, "%s: over the limit of %d messages",
                             function, EXCHANGE_MAX_PARCELS);
    for (expectation.rank = ranks.first; expectation.rank < ranks.end; expectation.rank++) {
        expectation.sequence = utarray_len(&exchange->expectations);
        utarray_push_back(&exchange->expectations, &expectation);
    }
    return ranks.first < ranks.end ? RAMIFY_OK : RAMIFY_ERR_INVALID;
}

void exchange_clear(struct exchange *exchange)
{
    struct protocol_message *message, *next;
    struct parcel *parcel = NULL;
    struct delivery *delivery = NULL;

    while ((parcel = utarray_next(&exchange->parcels, parcel)) != NULL)
        free(parcel->owned);
    while ((delivery = utarray_next(&exchange->deliveries, delivery)) != NULL)
        if (delivery->owns_data)
            free(delivery->message.data);
    DL_FOREACH_SAFE (exchange->manifests, message, next)
        free(message);
    utarray_done(&exchange->parcels);
    utarray_done(&exchange->expectations);
    utarray_done(&exchange->deliveries);
}
