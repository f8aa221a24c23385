#include "exchange/epoch.h"

struct epoch *epoch_create(struct exchanger *exchanger, struct epoch_key key,
                           const struct space *space, struct exchange *exchange,
                           struct completion done)
{
    struct epoch *epoch = arena_take(&exchange->arena, sizeof(*epoch));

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

struct completion epoch_retain(struct epoch *epoch)
{
    epoch->references++;
    return (struct completion){ epoch_release, epoch };
}

void epoch_release(void *argument)
{
    struct epoch *epoch = argument;

    if (--epoch->references > 0)
        return;
    exchange_conclude(epoch->exchange);
    epoch->exchange->epoch = NULL;
    HASH_DEL(epoch->exchanger->epochs, epoch);
    completion_run(epoch->done);
}

unsigned epoch_flags(const struct epoch *epoch)
{
    const struct exchange *exchange = epoch->exchange;

    return (exchange->knows_senders ? PROTOCOL_KNOWS_SENDERS : 0U) |
           (exchange->asks ? PROTOCOL_ASKS : 0U) |
           (exchange->is_uncounted ? PROTOCOL_UNCOUNTED : 0U);
}

struct protocol_head *epoch_compose(const struct epoch *epoch, enum protocol_kind kind,
                                    size_t length)
{
    struct protocol_head *head = epoch_take(epoch, length);

    *head = (struct protocol_head){ (uint16_t)kind, (uint16_t)epoch_flags(epoch),
                                    .source = epoch->exchange->rank };
    return head;
}

void epoch_post(struct epoch *epoch, int rank, struct protocol_head *head, size_t length)
{
    epoch->exchanger->has_posted = true;
    protocol_send(epoch->exchanger->engine, epoch_engine_rank(epoch, rank), epoch->key,
                  (struct span){ head, length, NULL }, epoch->exchange->interest,
                  epoch_retain(epoch));
}
