/* The choice of a tree and a chunk size for one message. */
#ifndef RAMIFY_SCHEDULE_PLAN_H
#define RAMIFY_SCHEDULE_PLAN_H

#include <stdint.h>

#include <ramify/tree.h>

struct plan {
    ramify_tree tree;
    uint32_t chunk_size;
};

/* Keep what `wish` fixes; choose the tree where it is RAMIFY_TREE_AUTO, the size where it is 0. */
struct plan plan_choose(struct plan wish, uint64_t length, uint32_t recipients);

#endif
