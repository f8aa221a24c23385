/* Sparse exchanges, whose pattern each rank can derive from the action's value. */
#include <stdlib.h>
#include <string.h>

#include "simulation/world.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    NEIGHBOURS = 3,
    BUFFERS = 4,
};

static const size_t lengths[BUFFERS] = { 0, 40, 1500, 9000 };

struct swap {
    struct exchange exchange;
    struct rank *rank;
    const struct action *action;
};

/* Which buffer goes from one rank to another, or -1. */
static int buffer_between(const struct action *action, int source, int target)
{
    uint64_t seed =
        ((uint64_t)action->value * MOST_RANKS + (uint64_t)source) * MOST_RANKS + (uint64_t)target;

    return draw(&seed, world.script.ranks) < NEIGHBOURS ? draw(&seed, BUFFERS) : -1;
}

static const unsigned char *bytes_of(const struct action *action, int source, int buffer)
{
    return world_bytes((action->value + source * BUFFERS + buffer) % VALUES);
}

static void check_swap(void *argument)
{
    struct swap *swap = argument;
    struct exchange *exchange = &swap->exchange;
    size_t seen = 0;

    REQUIRE(exchange->status == RAMIFY_OK);
    for (int source = 0; source < exchange->size; source++) {
        int buffer = buffer_between(swap->action, source, exchange->rank);

        if (buffer < 0)
            continue;
        REQUIRE(seen < utarray_len(&exchange->deliveries));

        const ramify_message *message = &exchange_delivery(exchange, seen++)->message;

        REQUIRE(message->source == source && message->length == lengths[buffer]);
        REQUIRE(message->length == 0 ||
                memcmp(message->data, bytes_of(swap->action, source, buffer), message->length) ==
                    0);
    }
    REQUIRE(seen == utarray_len(&exchange->deliveries));
    swap->rank->exchanges--;
    world_note_completion(swap->rank, swap->action->blocks);
    exchange_clear(exchange);
    free(swap);
}

void swap_start(struct rank *rank, const struct action *action)
{
    struct swap *swap = allocate(sizeof(*swap));
    struct exchange *exchange = &swap->exchange;

    *swap = (struct swap){ .exchange = exchange_empty(rank->number, world.script.ranks,
                                                      action->value % 3 == 0),
                           .rank = rank,
                           .action = action };
    for (int peer = 0; peer < exchange->size; peer++) {
        int buffer = buffer_between(action, rank->number, peer);

        if (buffer >= 0)
            exchange_add(exchange, __func__,
                         (struct parcel){ .rank = peer,
                                          .data = bytes_of(action, rank->number, buffer),
                                          .length = lengths[buffer],
                                          .count = lengths[buffer] });
        if (exchange->knows_senders && buffer_between(action, peer, rank->number) >= 0)
            exchange_expect(exchange, __func__, peer, RAMIFY_ANY_COUNT);
    }
    rank->unfinished++;
    rank->exchanges++;
    rank->is_blocked = action->blocks;
    exchanger_start(rank->exchanger, &rank->space, exchange,
                    (struct completion){ check_swap, swap });
}
