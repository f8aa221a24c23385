/* This rank's values that are still leaving, and the recipient that could pass each on to more. */
#ifndef RAMIFY_ENGINE_FEED_H
#define RAMIFY_ENGINE_FEED_H

#include "engine/flow.h"

/* Part of its send, and all zero until it is entered. */
struct feed {
    const void *identity;    /* NULL unless it is in the table */
    const struct flow *flow; /* that leads to the holder */
    struct stop holder;
    UT_hash_handle hh;
};

struct feeds {
    struct window *window;
    struct feed *table; /* by identity; starts as NULL */
};

/* It takes the place of an earlier feed of that value. */
void feed_enter(struct feeds *feeds, struct feed *feed, const void *identity);
void feed_leave(struct feeds *feeds, struct feed *feed);

/* A feed that the message's recipients would do well to join, or NULL. */
struct feed *feed_find(const struct feeds *feeds, const struct engine_message *message);

#endif
