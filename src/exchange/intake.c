/* The receiving side of an epoch: checking manifests, and finding room for what they list. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "exchange/account.h"
#include "exchange/epoch.h"
#include "util/compare.h"
#include "util/memory.h"

/* One sender's expectations. */
struct terms {
    struct expectation *first;
    size_t count;
};

static int compare_expectations(const void *first, const void *second)
{
    const struct expectation *a = first, *b = second;

    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->sequence, b->sequence);
}

void intake_start(struct epoch *epoch)
{
    if (utarray_len(&epoch->exchange->expectations) > 1)
        utarray_sort(&epoch->exchange->expectations, compare_expectations);
}

static int compare_with_rank(const void *rank, const void *expectation)
{
    return COMPARE(*(const int *)rank, ((const struct expectation *)expectation)->rank);
}

static struct terms terms_of(const struct exchange *exchange, int rank)
{
    struct expectation *all = utarray_front(&exchange->expectations), *first = NULL;
    size_t count = 0;

    if (utarray_len(&exchange->expectations) > 0)
        first = utarray_find(&exchange->expectations, &rank, compare_with_rank);
    if (first == NULL)
        return (struct terms){ NULL, 0 };
    while (first > all && first[-1].rank == rank)
        first--;
    while (first + count < all + utarray_len(&exchange->expectations) && first[count].rank == rank)
        count++;
    return (struct terms){ first, count };
}

static bool is_as_expected(struct exchange *exchange, struct terms terms,
                           const struct delivery *delivery)
{
    const ramify_message *message = &delivery->message;

    if (message->index >= terms.count) {
        if (terms.count > 0 && terms.first[terms.count - 1].count == RAMIFY_ANY_COUNT)
            return true;
        EXCHANGE_FAIL(exchange, RAMIFY_ERR_MISMATCH,
                      "exchange: message %zu from rank %d, of %zu bytes, was not expected",
                      message->index, message->source, message->length);
        return false;
    }

    size_t expected = terms.first[message->index].count;

    if (expected == RAMIFY_ANY_COUNT || expected == message->count)
        return true;
    EXCHANGE_FAIL(exchange, RAMIFY_ERR_MISMATCH,
                  "exchange: message %zu from rank %d has %zu %s, but %zu were expected",
                  message->index, message->source, message->count,
                  delivery->signature != 0 ? "records" : "bytes", expected);
    return false;
}

static void copy_inline(const struct epoch *epoch, const ramify_message *message, const void *bytes)
{
    if (epoch->exchange->allocates_on_device)
        engine_copy_to_device(epoch->exchanger->engine, message->data, bytes, message->length);
    else
        memcpy(message->data, bytes, message->length);
}

static void drop(struct exchange *exchange, struct delivery *delivery)
{
    delivery->is_dropped = exchange->has_dropped = true;
}

/* `inline_data` is NULL if the payload travels by itself. */
void intake_find_room(struct epoch *epoch, struct delivery *delivery, void *inline_data)
{
    struct exchange *exchange = epoch->exchange;
    ramify_message *message = &delivery->message;

    if (exchange->allocator != NULL) {
        message->data = exchange->allocator(message, exchange->allocator_argument);
        if (message->data != NULL && inline_data != NULL)
            copy_inline(epoch, message, inline_data);
    } else {
        message->data =
            inline_data != NULL ? inline_data : arena_try(&exchange->arena, message->length);
    }
    if (message->data != NULL)
        return;
    EXCHANGE_FAIL(exchange, RAMIFY_ERR_NO_MEMORY,
                  "exchange: %s for message %zu from rank %d, of %zu bytes",
                  exchange->allocator != NULL ? "the allocator gave no memory" : "out of memory",
                  message->index, message->source, message->length);
    drop(exchange, delivery);
}

static void *place(struct engine_receive *receive, uint64_t length)
{
    const struct payload_receive *payload = CONTAINER_OF(receive, struct payload_receive, receive);

    if (length != payload->length)
        log_fatal("rank %d announced %" PRIu64 " bytes in an exchange, but sent %" PRIu64,
                  receive->origin, payload->length, length);
    return payload->target;
}

static void payload_received(void *argument)
{
    struct payload_receive *payload = argument;
    struct epoch *epoch = payload->epoch;

    payload->epoch = NULL;
    epoch_release(epoch);
}

/* A message without data is consumed, so that nothing of it stays behind. */
static void receive_payload(struct epoch *epoch, const ramify_message *message)
{
    struct payload_receive *payload = epoch_take(epoch, sizeof(*payload));

    *payload = (struct payload_receive){
        .receive = { .origin = epoch_engine_rank(epoch, message->source),
                     .channel = payload_channel(epoch->key),
                     .tag = payload_tag(epoch->key, (uint32_t)message->index),
                     .place = place,
                     .datatype = epoch->exchange->allocates_on_device ? &datatype_on_device : NULL,
                     .done = { payload_received, payload } },
        .epoch = epoch,
        .source = message->source,
        .target = message->data,
        .length = message->length,
    };
    LL_PREPEND(epoch->payloads, payload);
    epoch->references++;
    engine_receive(epoch->exchanger->engine, &payload->receive);
}

static void take_entry(struct epoch *epoch, struct terms terms,
                       const struct protocol_head *manifest, uint32_t index, void *inline_data)
{
    struct exchange *exchange = epoch->exchange;
    const struct entry *entry = &manifest->entries[index];
    struct delivery delivery = { { manifest->source, index, entry->length, entry->count, NULL },
                                 .signature = entry->signature,
                                 .is_direct = entry->state == ENTRY_DIRECT };

    if (utarray_len(&exchange->deliveries) == EXCHANGE_MAX_PARCELS)
        log_fatal("exchange: more than the limit of %d messages have come", EXCHANGE_MAX_PARCELS);
    if (entry->state == ENTRY_LOST) {
        EXCHANGE_FAIL(exchange, RAMIFY_ERR_PEER,
                      "exchange: message %" PRIu32 " from rank %d was lost to an error there",
                      index, manifest->source);
        drop(exchange, &delivery);
    } else if (exchange->knows_senders && !is_as_expected(exchange, terms, &delivery)) {
        drop(exchange, &delivery);
    } else if (entry->length > 0 && !delivery.is_direct) {
        intake_find_room(epoch, &delivery, entry->state == ENTRY_INLINE ? inline_data : NULL);
    }
    exchange_deliver(exchange, &delivery);
    epoch->direct_arrivals += delivery.is_direct;
    if (entry->state == ENTRY_APART)
        receive_payload(epoch, &delivery.message);
    else if (entry->state != ENTRY_LOST && !exchange->is_uncounted)
        account_receive(&epoch->exchanger->parts, epoch_engine_rank(epoch, manifest->source),
                        entry->length);
}

static void check_none_is_missing(struct exchange *exchange, struct terms terms,
                                  const struct protocol_head *head)
{
    bool misaddressed = (head->flags & PROTOCOL_MISADDRESSED) != 0;

    if (head->entry_count < terms.count)
        EXCHANGE_FAIL(exchange, misaddressed ? RAMIFY_ERR_PEER : RAMIFY_ERR_MISMATCH,
                      "exchange: rank %d sent %" PRIu32 " messages, but %zu were expected%s",
                      head->source, head->entry_count, terms.count,
                      misaddressed ? ": it addressed one to a rank that is out of range" : "");
}

void intake_read(struct epoch *epoch, struct protocol_head *manifest)
{
    struct terms terms = terms_of(epoch->exchange, manifest->source);
    char *inline_data = (char *)manifest + protocol_inline_offset(manifest->entry_count);

    check_none_is_missing(epoch->exchange, terms, manifest);
    for (uint32_t index = 0; index < manifest->entry_count; index++) {
        take_entry(epoch, terms, manifest, index, inline_data);
        inline_data += entry_inline_size(&manifest->entries[index]);
    }
}
