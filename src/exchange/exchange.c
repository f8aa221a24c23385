#include "exchange/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/compare.h"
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

static int compare_deliveries(const void *first, const void *second)
{
    const ramify_message *a = first, *b = second;

    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->index, b->index);
}

void exchange_deliver(struct exchange *exchange, const struct delivery *delivery)
{
    const struct delivery *last = utarray_back(&exchange->deliveries);

    exchange->is_unsorted |= last != NULL && compare_deliveries(last, delivery) > 0;
    utarray_push_back(&exchange->deliveries, delivery);
}

void exchange_sort(struct exchange *exchange)
{
    if (exchange->is_unsorted)
        utarray_sort(&exchange->deliveries, compare_deliveries);
    exchange->is_unsorted = false;
}

void exchange_conclude(struct exchange *exchange)
{
    struct delivery *all = utarray_front(&exchange->deliveries);
    unsigned kept = 0;

    exchange_sort(exchange);
    if (!exchange->has_dropped || exchange->asks)
        return;
    for (unsigned i = 0; i < utarray_len(&exchange->deliveries); i++)
        if (!all[i].is_dropped)
            all[kept++] = all[i];
    utarray_resize(&exchange->deliveries, kept);
}

void exchange_clear(struct exchange *exchange)
{
    struct parcel *parcel = NULL;

    while ((parcel = utarray_next(&exchange->parcels, parcel)) != NULL)
        free(parcel->owned);
    arena_clear(&exchange->arena);
    utarray_done(&exchange->parcels);
    utarray_done(&exchange->expectations);
    utarray_done(&exchange->deliveries);
}
