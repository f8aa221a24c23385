#include "schedule/route.h"

#include <stdbool.h>
#include <stdlib.h>

#include "schedule/tree.h"
#include "util/memory.h"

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

static int host_of(const struct route_terms *terms, int rank)
{
    return terms->hosts != NULL ? terms->hosts[rank] : rank;
}

/* Ranks take turns around one ring, which starts after the origin: the chains of different origins
 * then cross the same links in the same direction. Rotations step around it by the golden ratio. */
static uint32_t turn_of(const struct route_terms *terms, int rank)
{
    uint64_t ranks = (uint64_t)terms->ranks;
    uint64_t start = (uint64_t)terms->origin +
                     ((uint64_t)(terms->rotation * UINT32_C(0x9e3779b9)) * ranks >> 32);

    return (uint32_t)(((uint64_t)rank + 2 * ranks - start) % ranks);
}

static int by_urgency(const void *first, const void *second)
{
    const struct member *a = first, *b = second;

    if (a->waypoint.standing != b->waypoint.standing)
        return a->waypoint.standing == STANDING_SLOW ? -1 : 1;
    if (a->waypoint.priority != b->waypoint.priority)
        return a->waypoint.priority > b->waypoint.priority ? -1 : 1;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return a->waypoint.index < b->waypoint.index ? -1 : 1;
}

static int host_at(const struct sketch *sketch, uint32_t position)
{
    return sketch->members[position - 1].host;
}

static int priority_at(const struct sketch *sketch, uint32_t position)
{
    return sketch->members[position - 1].waypoint.priority;
}

static int by_position(const void *first, const void *second)
{
    return *(const uint32_t *)first < *(const uint32_t *)second ? -1 : 1;
}

static int by_host(const void *first, const void *second, void *sketch)
{
    int a = host_at(sketch, *(const uint32_t *)first),
        b = host_at(sketch, *(const uint32_t *)second);

    if (a != b)
        return a < b ? -1 : 1;
    return by_position(first, second);
}

static void hang_tree(struct sketch *sketch, ramify_tree tree, uint32_t root,
                      const uint32_t positions[], uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = tree_parent(tree, count, i + 1);

        sketch->parents[positions[i] - 1] = parent == 0 ? root : positions[parent - 1];
    }
}

static struct plan_terms terms_for(const struct route_terms *terms, enum link_class link_class,
                                   uint32_t recipients)
{
    return (struct plan_terms){ .length = terms->length,
                                .recipients = recipients,
                                .link = terms->links[link_class],
                                .attention = terms->attention[link_class],
                                .needs_one_source = terms->needs_one_source,
                                .is_memory = link_is_memory(link_class, terms->links[link_class]) };
}

static struct plan choose_plan(const struct sketch *sketch, uint32_t root, struct plan wish,
                               const struct plan_terms *plan_terms)
{
    const struct route_terms *terms = sketch->terms;
    struct plan plan = plan_choose(wish, plan_terms);

    if (terms->observe != NULL)
        terms->observe(terms->argument,
                       root == 0 ? terms->origin : sketch->members[root - 1].waypoint.rank, plan,
                       plan_terms);
    return plan;
}

static struct route_plan plan_outermost(struct sketch *sketch, enum link_class link_class,
                                        struct plan wish, const uint32_t positions[],
                                        uint32_t count)
{
    const struct route_terms *terms = sketch->terms;
    struct plan_terms plan_terms = terms_for(terms, link_class, count);
    struct route_plan route = { .link_class = link_class, .members = count };

    plan_terms.is_graded =
        count > 1 && priority_at(sketch, positions[0]) > priority_at(sketch, positions[count - 1]);
    route.plan = choose_plan(sketch, 0, wish, &plan_terms);
    hang_tree(sketch, route.plan.tree, 0, positions, count);
    if (route.plan.tree == RAMIFY_TREE_CIRCULANT && count > 1 &&
        terms->length > route.plan.segment_size) {
        route.seats = count + 1;
        for (uint32_t i = 0; i < count; i++)
            sketch->members[positions[i] - 1].waypoint.seat = i + 1;
    }
    return route;
}

/* The end of the run of one host's members that begins at `first`. */
static uint32_t end_of_host(const struct sketch *sketch, const uint32_t positions[], uint32_t first)
{
    uint32_t end = first + 1;

    while (end < sketch->count &&
           host_at(sketch, positions[end]) == host_at(sketch, positions[first]))
        end++;
    return end;
}

static void plan_within_hosts(struct sketch *sketch, const uint32_t positions[],
                              uint32_t segment_size)
{
    const struct route_terms *terms = sketch->terms;

    for (uint32_t first = 0, end; first < sketch->count; first = end) {
        bool is_home = host_at(sketch, positions[first]) == host_of(terms, terms->origin);
        uint32_t followers = is_home ? first : first + 1;

        end = end_of_host(sketch, positions, first);
        if (followers == end)
            continue;

        uint32_t root = is_home ? 0 : positions[first];
        struct plan_terms plan_terms = terms_for(terms, LINK_HOST, end - followers);

        plan_terms.feed = terms->links[LINK_NETWORK].bandwidth;

        struct plan plan =
            choose_plan(sketch, root, (struct plan){ terms->wish.tree, segment_size }, &plan_terms);

        hang_tree(sketch, plan.tree, root, positions + followers, end - followers);
    }
}

/* Whether leaders are worth having, for `remote` recipients on their hosts. */
static bool leaders_pay(const struct route_terms *terms, uint32_t leaders, uint32_t remote)
{
    if (terms->wish.tree != RAMIFY_TREE_AUTO || leaders == remote)
        return terms->wish.tree != RAMIFY_TREE_FLAT;

    struct plan_terms to_leaders = terms_for(terms, LINK_NETWORK, leaders);
    struct plan_terms to_all = terms_for(terms, LINK_NETWORK, remote);
    struct plan plan = plan_choose(terms->wish, &to_leaders);
    struct plan direct =
        plan_choose((struct plan){ RAMIFY_TREE_FLAT, terms->wish.segment_size }, &to_all);

    return plan_beats_direct(plan_seconds(plan, &to_leaders) +
                                 plan_relay_seconds(plan, &to_leaders) +
                                 terms->links[LINK_HOST].latency,
                             plan_seconds(direct, &to_all));
}

/* Where most hosts are slow, direct sends to them would take longer than a tree does. */
static uint32_t count_slow_leaders(const struct sketch *sketch, const uint32_t leaders[],
                                   uint32_t count)
{
    uint32_t slow = 0;

    while (slow < count && sketch->members[leaders[slow] - 1].waypoint.standing == STANDING_SLOW)
        slow++;
    return 2 * slow <= count ? slow : 0;
}

static struct route_plan choose_parents(struct sketch *sketch)
{
    const struct route_terms *terms = sketch->terms;
    uint32_t *positions = allocate(sketch->count * sizeof(*positions));
    uint32_t *leaders = allocate(sketch->count * sizeof(*leaders));
    uint32_t leader_count = 0, remote_count = 0;
    struct route_plan route;

    for (uint32_t i = 0; i < sketch->count; i++)
        positions[i] = i + 1;
    qsort_r(positions, sketch->count, sizeof(*positions), by_host, sketch);
    for (uint32_t first = 0, end; first < sketch->count; first = end) {
        end = end_of_host(sketch, positions, first);
        if (host_at(sketch, positions[first]) == host_of(terms, terms->origin))
            continue;
        leaders[leader_count++] = positions[first];
        remote_count += end - first;
    }
    qsort(leaders, leader_count, sizeof(*leaders), by_position);

    if (leader_count == 0) {
        route = plan_outermost(sketch, LINK_HOST, terms->wish, positions, sketch->count);
    } else if (leaders_pay(terms, leader_count, remote_count)) {
        uint32_t slow = count_slow_leaders(sketch, leaders, leader_count);

        hang_tree(sketch, RAMIFY_TREE_FLAT, 0, leaders, slow);
        route =
            plan_outermost(sketch, LINK_NETWORK, terms->wish, leaders + slow, leader_count - slow);
        plan_within_hosts(sketch, positions, route.plan.segment_size);
    } else {
        route = plan_outermost(sketch, LINK_NETWORK,
                               (struct plan){ RAMIFY_TREE_FLAT, terms->wish.segment_size },
                               positions, sketch->count);
    }
    free(leaders);
    free(positions);
    return route;
}

static void write_route(const struct sketch *sketch, struct waypoint route[])
{
    struct tree_place *places = allocate(sketch->count * sizeof(*places));

    tree_lay_out(sketch->parents, sketch->count, places);
    for (uint32_t i = 0; i < sketch->count; i++) {
        route[places[i].index] = sketch->members[i].waypoint;
        route[places[i].index].descendants = places[i].descendants;
    }
    free(places);
}

/* The origin's own copies would make it send twice. */
static bool stays_outside(const struct route_terms *terms, const struct waypoint *waypoint)
{
    return waypoint->rank == terms->origin || waypoint->standing == STANDING_STALLED ||
           (waypoint->standing == STANDING_SLOW &&
            host_of(terms, waypoint->rank) == host_of(terms, terms->origin));
}

struct route_plan route_lay_out(const struct route_terms *terms, struct waypoint waypoints[],
                                uint32_t count)
{
    struct sketch sketch = { .terms = terms,
                             .members = allocate(count * sizeof(struct member)),
                             .parents = allocate(count * sizeof(uint32_t)) };
    uint32_t outside = 0;

    for (uint32_t i = 0; i < count; i++) {
        struct waypoint waypoint = { waypoints[i].rank, waypoints[i].priority,
                                     waypoints[i].standing, .index = i };

        if (stays_outside(terms, &waypoint))
            waypoints[outside++] = waypoint;
        else
            sketch.members[sketch.count++] =
                (struct member){ waypoint, host_of(terms, waypoint.rank),
                                 turn_of(terms, waypoint.rank) };
    }
    qsort(sketch.members, sketch.count, sizeof(struct member), by_urgency);

    struct route_plan route = choose_parents(&sketch);

    write_route(&sketch, waypoints + outside);
    free(sketch.parents);
    free(sketch.members);
    return route;
}
