#include "engine/order.h"

#include <stdlib.h>

#include "util/memory.h"

struct order_peer {
    uint64_t next_out, next_in;
};

void order_init(struct order *order, int ranks)
{
    *order = (struct order){ .peers = allocate_zeroed((size_t)ranks, sizeof(*order->peers)) };
}

void order_destroy(struct order *order)
{
    HASH_CLEAR(hh, order->waiting);
    free(order->peers);
}

uint64_t order_take(struct order *order, int recipient)
{
    return order->peers[recipient].next_out++;
}

uint64_t order_count(const struct order *order, int recipient)
{
    return order->peers[recipient].next_out;
}

bool order_is_in_turn(const struct order *order, struct message_key key)
{
    return key.order == order->peers[key.origin].next_in;
}

bool order_has_come(const struct order *order, struct message_key key)
{
    struct order_entry *entry;

    if (key.order <= order->peers[key.origin].next_in)
        return !order_is_in_turn(order, key);
    HASH_FIND(hh, order->waiting, &key, sizeof(key), entry);
    return entry != NULL;
}

void order_wait(struct order *order, struct order_entry *entry)
{
    HASH_ADD(hh, order->waiting, key, sizeof(entry->key), entry);
}

void order_advance(struct order *order, int origin)
{
    for (;;) {
        struct message_key key = { origin, ++order->peers[origin].next_in };
        struct order_entry *entry;

        HASH_FIND(hh, order->waiting, &key, sizeof(key), entry);
        if (entry == NULL)
            return;
        HASH_DEL(order->waiting, entry);
        completion_run(entry->in_turn);
    }
}
