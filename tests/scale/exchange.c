#include <stdlib.h>

#include "scale/trials.h"
#include "support/pattern.h"
#include "util/log.h"

struct part {
    struct exchange exchange;
    unsigned char data[EXCHANGE_TARGETS][EXCHANGE_LENGTH];
};

/* One from each of so many equal arcs of the other ranks, so that all differ. */
static int target_of(const struct node *node, int source, int index)
{
    unsigned seed = (unsigned)(source * EXCHANGE_TARGETS + index);
    int arc = (node->size - 1) / EXCHANGE_TARGETS;

    return (source + 1 + index * arc + rand_r(&seed) % arc) % node->size;
}

static int value_of(const struct node *node, int source, int target)
{
    return source * node->size + target;
}

static void start(struct node *node, void *argument)
{
    struct part *part = argument;

    for (int i = 0; i < EXCHANGE_TARGETS; i++) {
        int target = target_of(node, node->rank, i);

        fill(part->data[i], EXCHANGE_LENGTH, value_of(node, node->rank, target));
        exchange_add(
            &part->exchange, __func__,
            (struct parcel){ .rank = target, .data = part->data[i], .length = EXCHANGE_LENGTH });
    }
    exchanger_start(node->exchanger, &node->space, &part->exchange, node_expect(node));
}

static void check(const struct node *node, const struct exchange *exchange)
{
    size_t expected = 0;

    for (int source = 0; source < node->size; source++)
        for (int i = 0; i < EXCHANGE_TARGETS; i++)
            expected += target_of(node, source, i) == node->rank;
    if (exchange->status != RAMIFY_OK || utarray_len(&exchange->deliveries) != expected)
        log_fatal("rank %d got %u of its %zu messages", node->rank,
                  utarray_len(&exchange->deliveries), expected);
    for (size_t i = 0; i < expected; i++) {
        const ramify_message *message = &exchange_delivery(exchange, i)->message;

        if (message->length != EXCHANGE_LENGTH ||
            first_difference(message->data, EXCHANGE_LENGTH,
                             value_of(node, message->source, node->rank)) != EXCHANGE_LENGTH)
            log_fatal("rank %d received wrong bytes from rank %d", node->rank, message->source);
    }
}

struct outcome trial_exchange(struct node *node)
{
    struct part part = { .exchange = exchange_empty(node->rank, node->size, false) };
    struct outcome outcome = node_run_trial(node, node->size, start, &part);

    check(node, &part.exchange);
    exchange_clear(&part.exchange);
    return outcome;
}
