#include "schedule/switches.h"

#include <stdlib.h>

#include "util/compare.h"
#include "util/memory.h"

/* The hosts' leaders by switch: first the origin's, and by urgency within each. */
struct grouping {
    uint32_t *positions;
    uint32_t *starts; /* of each switch's positions; the origin's may have none */
    uint32_t *heads;  /* the first position of each other switch */
    uint32_t others, most_followers;
};

struct entry {
    uint32_t key, position;
};

static int by_key(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;

    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->position, b->position);
}

static uint32_t switch_at(const struct sketch *sketch, uint32_t position)
{
    return (uint32_t)sketch->terms->fabric->sites[sketch_rank_at(sketch, position)].leaf;
}

/* Switches follow each other round a ring from the origin's. All routes then cross an uplink
 * towards the same next one, and no downlink is fed by two. */
static struct entry *sort_by_switch(const struct sketch *sketch, const uint32_t leaders[],
                                    uint32_t count)
{
    struct entry *entries = allocate(count * sizeof(*entries));

    for (uint32_t i = 0; i < count; i++) /* the difference wraps round */
        entries[i] =
            (struct entry){ switch_at(sketch, leaders[i]) - switch_at(sketch, 0), leaders[i] };
    qsort(entries, count, sizeof(*entries), by_key);
    return entries;
}

static struct grouping group(const struct sketch *sketch, const uint32_t leaders[], uint32_t count)
{
    struct entry *entries = sort_by_switch(sketch, leaders, count);
    struct grouping grouping = { .positions = allocate(count * sizeof(uint32_t)),
                                 .starts = allocate_zeroed((size_t)count + 2, sizeof(uint32_t)),
                                 .heads = allocate(count * sizeof(uint32_t)) };

    for (uint32_t i = 0, followers = 0; i < count; i++) {
        grouping.positions[i] = entries[i].position;
        if (entries[i].key != (i > 0 ? entries[i - 1].key : 0)) {
            grouping.heads[grouping.others++] = entries[i].position;
            grouping.starts[grouping.others] = i;
            followers = 0;
        } else if (++followers > grouping.most_followers) {
            grouping.most_followers = followers;
        }
    }
    grouping.starts[grouping.others + 1] = count;
    free(entries);
    return grouping;
}

static struct plan_terms inner_terms(const struct route_terms *terms, uint32_t followers)
{
    struct plan_terms inner = sketch_terms(terms, LINK_NETWORK, followers);

    inner.feed = terms->links[LINK_NETWORK].bandwidth;
    return inner;
}

/* Of the schedules in which each member sends one copy, the faster. */
static struct plan plan_one_copy(const struct route_terms *terms, const struct plan_terms *outer)
{
    uint32_t size = terms->wish.segment_size;
    struct plan chain = plan_choose((struct plan){ RAMIFY_TREE_CHAIN, size }, outer);
    struct plan circle = plan_choose((struct plan){ RAMIFY_TREE_CIRCULANT, size }, outer);

    return circle.tree == RAMIFY_TREE_CIRCULANT && terms->length > circle.segment_size &&
                   plan_beats_direct(plan_seconds(circle, outer), plan_seconds(chain, outer))
               ? circle
               : chain;
}

/* A switch's head sends for both levels, so their times add up. */
static double two_level_seconds(const struct route_terms *terms, const struct grouping *grouping,
                                struct plan *outermost)
{
    struct plan_terms outer = sketch_terms(terms, LINK_NETWORK, grouping->others);
    struct plan_terms inner = inner_terms(terms, grouping->most_followers);

    *outermost = plan_one_copy(terms, &outer);

    struct plan wish = { RAMIFY_TREE_AUTO, outermost->segment_size };

    return plan_seconds(*outermost, &outer) +
           (inner.recipients > 0 ? plan_seconds(plan_choose(wish, &inner), &inner) : 0);
}

static struct route_plan hang_two_levels(struct sketch *sketch, const struct grouping *grouping,
                                         struct plan wish)
{
    struct route_plan route =
        sketch_hang_outermost(sketch, LINK_NETWORK, wish, grouping->heads, grouping->others);

    wish = (struct plan){ sketch->terms->wish.tree, route.plan.segment_size };
    for (uint32_t i = 0; i <= grouping->others; i++) {
        uint32_t first = grouping->starts[i] + (i > 0);
        struct plan_terms inner = inner_terms(sketch->terms, grouping->starts[i + 1] - first);

        if (inner.recipients > 0)
            sketch_choose(sketch, i > 0 ? grouping->heads[i - 1] : 0, wish, &inner,
                          grouping->positions + first);
    }
    return route;
}

/* A chain through each switch in turn also loads no host twice, but is long. */
static struct route_plan hang_best(struct sketch *sketch, const struct grouping *grouping,
                                   const uint32_t leaders[], uint32_t count)
{
    const struct route_terms *terms = sketch->terms;
    struct plan_terms all = sketch_terms(terms, LINK_NETWORK, count), blind = all;
    struct plan outermost;
    struct plan chain =
        plan_choose((struct plan){ RAMIFY_TREE_CHAIN, terms->wish.segment_size }, &all);
    double by_chain = plan_seconds(chain, &all);
    double by_levels = two_level_seconds(terms, grouping, &outermost);

    blind.link.bandwidth *= terms->fabric->uplink_share;
    if (plan_beats_direct(plan_seconds(plan_choose(terms->wish, &blind), &blind),
                          by_chain < by_levels ? by_chain : by_levels))
        return sketch_hang_outermost(sketch, LINK_NETWORK, terms->wish, leaders, count);
    if (by_chain <= by_levels)
        return sketch_hang_outermost(sketch, LINK_NETWORK, chain, grouping->positions, count);
    return hang_two_levels(sketch, grouping, outermost);
}

struct route_plan switches_hang(struct sketch *sketch, const uint32_t leaders[], uint32_t count)
{
    const struct route_terms *terms = sketch->terms;

    if (terms->fabric == NULL || terms->length <= PLAN_LARGEST_EAGER || count < 2)
        return sketch_hang_outermost(sketch, LINK_NETWORK, terms->wish, leaders, count);

    struct grouping grouping = group(sketch, leaders, count);
    struct route_plan route;

    if (grouping.others == 0)
        route = sketch_hang_outermost(sketch, LINK_NETWORK, terms->wish, leaders, count);
    else if (terms->wish.tree == RAMIFY_TREE_AUTO)
        route = hang_best(sketch, &grouping, leaders, count);
    else
        route = hang_two_levels(sketch, &grouping, terms->wish);
    free(grouping.heads);
    free(grouping.starts);
    free(grouping.positions);
    return route;
}
