#include "exchange/epoch.h"

#include <stdlib.h>

#include "util/compare.h"
#include "util/memory.h"

struct epoch *epoch_create(struct exchanger *exchanger, struct epoch_key key,
                           const struct space *space, struct exchange *exchange,
                           struct completion done)
{
    struct epoch *epoch = allocate(sizeof(*epoch));

    *epoch = (struct epoch){ .key = key,
                             .exchanger = exchanger,
                             .exchange = exchange,
                             .space = *space,
                             .done = done,
                             .references = 1 };
    exchange->epoch = epoch;
    HASH_ADD(hh, exchanger->epochs, key, sizeof(key), epoch);
    return epoch;
}

struct epoch *epoch_find(struct exchanger *exchanger, struct epoch_key key)
{
    struct epoch *epoch;

    HASH_FIND(hh, exchanger->epochs, &key, sizeof(key), epoch);
    return epoch;
}

int epoch_engine_rank(const struct epoch *epoch, int rank)
{
    return epoch->space.members != NULL ? epoch->space.members[rank] : rank;
}

struct completion epoch_retain(struct epoch *epoch)
{
    epoch->references++;
    return (struct completion){ epoch_release, epoch };
}

static int compare_deliveries(const void *first, const void *second)
{
    const ramify_message *a = first, *b = second;

    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->index, b->index);
}

void epoch_release(void *argument)
{
    struct epoch *epoch = argument;
    struct exchange *exchange = epoch->exchange;

    if (--epoch->references > 0)
        return;
    if (utarray_len(&exchange->deliveries) > 1)
        utarray_sort(&exchange->deliveries, compare_deliveries);
    exchange->epoch = NULL;
    HASH_DEL(epoch->exchanger->epochs, epoch);
    completion_run(epoch->done);
    free(epoch->senders);
    free(epoch);
}

static void message_sent(void *argument)
{
    struct protocol_message *message = argument;

    epoch_release(message->epoch);
    free(message);
}

void epoch_post(struct epoch *epoch, int rank, struct protocol_message *message)
{
    message->epoch = epoch;
    message->head.source = epoch->exchange->rank;
    message->head.flags |= epoch->exchange->knows_senders ? PROTOCOL_KNOWS_SENDERS : 0;
    epoch->references++;
    protocol_send(epoch->exchanger->engine, epoch_engine_rank(epoch, rank), epoch->key, message,
                  epoch->exchange->interest, (struct completion){ message_sent, message });
}
