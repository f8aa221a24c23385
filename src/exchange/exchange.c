#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "exchange/protocol.h"
#include "util/array.h"
#include "util/log.h"

struct rank_range {
    int first, end;
};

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

    if (exchange->parcel_count + (size_t)(ranks.end - ranks.first) > EXCHANGE_MAX_PARCELS) {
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
        APPEND(exchange->parcels, exchange->parcel_count, parcel);
        parcel.owned = NULL;
    }
    return status;
}

ramify_status exchange_expect(struct exchange *exchange, const char *function, int rank,
                              size_t count)
{
    struct rank_range ranks = ranks_of(exchange, function, rank);
    struct expectation expectation = { .count = count };

    for (expectation.rank = ranks.first; expectation.rank < ranks.end; expectation.rank++) {
        expectation.sequence = exchange->expectation_count;
        APPEND(exchange->expectations, exchange->expectation_count, expectation);
    }
    return ranks.first < ranks.end ? RAMIFY_OK : RAMIFY_ERR_INVALID;
}

void exchange_clear(struct exchange *exchange)
{
    struct protocol_message *message, *next;

    for (size_t i = 0; i < exchange->parcel_count; i++)
        free(exchange->parcels[i].owned);
    for (size_t i = 0; i < exchange->delivery_count; i++)
        if (exchange->deliveries[i].owns_data)
            free(exchange->deliveries[i].message.data);
    DL_FOREACH_SAFE (exchange->manifests, message, next)
        free(message);
    free(exchange->parcels);
    free(exchange->expectations);
    free(exchange->deliveries);
}
