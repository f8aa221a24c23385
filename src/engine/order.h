/* Order numbers, which put an origin's headers back in order although their routes differ. */
#ifndef RAMIFY_ENGINE_ORDER_H
#define RAMIFY_ENGINE_ORDER_H

#include <stdbool.h>

#include "util/completion.h"
#include "util/hash.h"

/* A message, as its recipient knows it. Hash keys must have no padding. */
struct message_key {
    int64_t origin;
    uint64_t order;
};

/* A header that has come before an earlier one. */
struct order_entry {
    struct message_key key;
    struct completion in_turn;
    UT_hash_handle hh;
};

struct order {
    struct order_peer *peers;
    struct order_entry *waiting;
};

void order_init(struct order *order, int ranks);
void order_destroy(struct order *order);

/* At the origin: the number of its next header for this recipient. */
uint64_t order_take(struct order *order, int recipient);

/* How many numbers it has taken. */
uint64_t order_count(const struct order *order, int recipient);

bool order_is_in_turn(const struct order *order, struct message_key key);
bool order_has_come(const struct order *order, struct message_key key);
void order_wait(struct order *order, struct order_entry *entry);

/* The header in turn has been dealt with. Those that waited for it follow. */
void order_advance(struct order *order, int origin);

#endif
