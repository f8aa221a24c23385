#include "schedule/sketch.h"

#include <stddef.h>

#include "schedule/tree.h"

int sketch_rank_at(const struct sketch *sketch, uint32_t position)
{
    return position == 0 ? sketch->terms->origin : sketch->members[position - 1].waypoint.rank;
}

static int priority_at(const struct sketch *sketch, uint32_t position)
{
    return sketch->members[position - 1].waypoint.priority;
}

struct plan_terms sketch_terms(const struct route_terms *terms, enum link_class link_class,
                               uint32_t recipients)
{
    return (struct plan_terms){ .length = terms->length,
                                .recipients = recipients,
                                .link = terms->links[link_class],
                                .attention = terms->attention[link_class],
                                .segment_cost =
                                    link_class == LINK_NETWORK ? terms->segment_cost : 0,
                                .is_in_traffic = terms->is_in_traffic,
                                .needs_one_source = terms->needs_one_source,
                                .is_memory = link_is_memory(link_class, terms->links[link_class]) };
}

void sketch_hang(struct sketch *sketch, ramify_tree tree, uint32_t root, const uint32_t positions[],
                 uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = tree_parent(tree, count, i + 1);

        sketch->parents[positions[i] - 1] = parent == 0 ? root : positions[parent - 1];
    }
}

struct plan sketch_choose(struct sketch *sketch, uint32_t root, struct plan wish,
                          const struct plan_terms *terms, const uint32_t positions[])
{
    struct plan plan = plan_choose(wish, terms);

    if (sketch->terms->observe != NULL)
        sketch->terms->observe(sketch->terms->argument, sketch_rank_at(sketch, root), plan, terms);
    sketch_hang(sketch, plan.tree, root, positions, terms->recipients);
    return plan;
}

struct route_plan sketch_hang_outermost(struct sketch *sketch, enum link_class link_class,
                                        struct plan wish, const uint32_t positions[],
                                        uint32_t count)
{
    struct plan_terms terms = sketch_terms(sketch->terms, link_class, count);
    struct route_plan route = { .link_class = link_class, .members = count };

    terms.is_graded =
        count > 1 && priority_at(sketch, positions[0]) > priority_at(sketch, positions[count - 1]);
    route.plan = sketch_choose(sketch, 0, wish, &terms, positions);
    if (route.plan.tree == RAMIFY_TREE_CIRCULANT && count > 1 &&
        terms.length > route.plan.segment_size) {
        route.seats = count + 1;
        for (uint32_t i = 0; i < count; i++)
            sketch->members[positions[i] - 1].waypoint.seat = i + 1;
    }
    return route;
}
