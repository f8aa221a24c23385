/*
 * NBX's ACKs, and its barrier: up some trees, across their roots, and down again. That is a hop
 * less than through a single root, and still about two protocol messages a rank.
 */
#include "exchange/epoch.h"

/* The first so many ranks are roots, and each rank has so many children. */
enum {
    RADIX = 8
};

static void say(struct epoch *epoch, int rank, enum protocol_kind kind)
{
    struct protocol_message *message = protocol_message_create(protocol_inline_offset(0));

    message->head.kind = kind;
    epoch_post(epoch, rank, message);
}

static int64_t first_child(const struct exchange *exchange)
{
    return ((int64_t)exchange->rank + 1) * RADIX;
}

static int siblings_from(const struct exchange *exchange, int64_t first)
{
    int64_t after = exchange->size - first;

    return after < 0 ? 0 : after < RADIX ? (int)after : RADIX;
}

static void count_release(struct epoch *epoch)
{
    int64_t first = first_child(epoch->exchange);

    if (--epoch->awaited_releases > 0)
        return;
    for (int i = 0; i < siblings_from(epoch->exchange, first); i++)
        say(epoch, (int)first + i, PROTOCOL_RELEASE);
    engine_end_wait(epoch->exchanger->engine, &epoch->barrier);
    epoch_release(epoch);
}

static void count_arrival(struct epoch *epoch)
{
    int rank = epoch->exchange->rank;

    if (--epoch->awaited_arrivals > 0)
        return;
    if (rank >= RADIX) {
        say(epoch, rank / RADIX - 1, PROTOCOL_ARRIVED);
        return;
    }
    for (int root = 0; root < siblings_from(epoch->exchange, 0); root++)
        if (root != rank)
            say(epoch, root, PROTOCOL_RELEASE);
    count_release(epoch);
}

void consensus_start(struct epoch *epoch, uint64_t manifests)
{
    const struct exchange *exchange = epoch->exchange;

    epoch->references++;
    engine_begin_wait(epoch->exchanger->engine, &epoch->barrier, ENGINE_ANYONE);
    epoch->awaited_releases = exchange->rank < RADIX ? siblings_from(exchange, 0) : 1;
    epoch->awaited_arrivals =
        manifests + (uint64_t)siblings_from(exchange, first_child(exchange)) + 1;
    count_arrival(epoch);
}

void consensus_read(struct epoch *epoch, const struct protocol_head *head)
{
    if (head->kind == PROTOCOL_MANIFEST)
        say(epoch, head->source, PROTOCOL_ACK);
    else if (head->kind == PROTOCOL_RELEASE)
        count_release(epoch);
    else
        count_arrival(epoch);
}

void consensus_give_up(struct epoch *epoch)
{
    if (epoch->awaited_releases > 0)
        engine_end_wait(epoch->exchanger->engine, &epoch->barrier);
}
