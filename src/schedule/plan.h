/* The choice of a schedule and a chunk size for one message, over links of one class. */
#ifndef RAMIFY_SCHEDULE_PLAN_H
#define RAMIFY_SCHEDULE_PLAN_H

#include <stdint.h>

#include <ramify/tree.h>

#include "util/link_model.h"

enum {
    PLAN_LARGEST_RIDER = 2 << 10,   /* above this, a payload and its announcement go apart */
    PLAN_SMALLEST_CHUNK = 16 << 10, /* below this, handing chunks to MPI dominates */
};

struct plan {
    ramify_tree tree;
    uint32_t chunk_size;
};

struct plan_terms {
    uint64_t length;
    uint32_t recipients;
    struct link_model link;

    /* For a plain tree under a relay: the bandwidth at which that gets the message. Otherwise 0. */
    double feed;
};

/* Keep what `wish` fixes; choose the tree where it is RAMIFY_TREE_AUTO, the size where it is 0. */
struct plan plan_choose(struct plan wish, const struct plan_terms *terms);

/* The predicted time until the last recipient has the last chunk. The plan must be complete. */
double plan_seconds(struct plan plan, const struct plan_terms *terms);

#endif
