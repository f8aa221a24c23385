/* A route while its parents are being chosen. */
#ifndef RAMIFY_SCHEDULE_SKETCH_H
#define RAMIFY_SCHEDULE_SKETCH_H

#include "schedule/route.h"

struct member {
    struct waypoint waypoint;
    int host;
    uint32_t turn; /* among equal priorities */
};

/* Positions count the members by urgency from 1, after the slow ones; the origin's is 0. */
struct sketch {
    const struct route_terms *terms;
    uint32_t count;
    struct member *members;
    uint32_t *parents; /* by position - 1 */
};

int sketch_rank_at(const struct sketch *sketch, uint32_t position);

struct plan_terms sketch_terms(const struct route_terms *terms, enum link_class link_class,
                               uint32_t recipients);

void sketch_hang(struct sketch *sketch, ramify_tree tree, uint32_t root, const uint32_t positions[],
                 uint32_t count);

/* Choose a schedule over these positions, and hang it from the root. */
struct plan sketch_choose(struct sketch *sketch, uint32_t root, struct plan wish,
                          const struct plan_terms *terms, const uint32_t positions[]);

/* Likewise from the origin. Only this one may be a circulant graph. */
struct route_plan sketch_hang_outermost(struct sketch *sketch, enum link_class link_class,
                                        struct plan wish, const uint32_t positions[],
                                        uint32_t count);

#endif
