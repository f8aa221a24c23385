#include "schedule/route.h"

#include <stdbool.h>
#include <stdlib.h>

#include "schedule/switches.h"
#include "schedule/tree.h"
#include "util/memory.h"

static int host_of(const struct route_terms *terms, int rank)
{
    return terms->hosts != NULL ? terms->hosts[rank] : rank;
}

static uint64_t place_of(const struct route_terms *terms, int rank)
{
    return (uint64_t)(terms->fabric != NULL ? terms->fabric->sites[rank].place : rank);
}

/* Ranks take turns around one ring, which starts after the origin: the chains of different origins
 * then cross the same links in the same direction. Rotations step around it by the golden ratio. */
static uint32_t turn_of(const struct route_terms *terms, uint32_t rotation, int rank)
{
    uint64_t ranks = (uint64_t)terms->ranks;
    uint64_t start = place_of(terms, terms->origin) +
                     ((uint64_t)(rotation * UINT32_C(0x9e3779b9)) * ranks >> 32);

    return (uint32_t)((place_of(terms, rank) + 2 * ranks - start) % ranks);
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
        struct plan_terms plan_terms = sketch_terms(terms, LINK_HOST, end - followers);

        plan_terms.feed = terms->links[LINK_NETWORK].bandwidth;
        sketch_choose(sketch, root, (struct plan){ terms->wish.tree, segment_size }, &plan_terms,
                      positions + followers);
    }
}

/* Whether leaders are worth having, for `remote` recipients on their hosts. */
static bool leaders_pay(const struct route_terms *terms, uint32_t leaders, uint32_t remote)
{
    if (terms->wish.tree != RAMIFY_TREE_AUTO || leaders == remote)
        return terms->wish.tree != RAMIFY_TREE_FLAT;

    struct plan_terms to_leaders = sketch_terms(terms, LINK_NETWORK, leaders);
    struct plan_terms to_all = sketch_terms(terms, LINK_NETWORK, remote);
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
        route = sketch_hang_outermost(sketch, LINK_HOST, terms->wish, positions, sketch->count);
    } else if (leaders_pay(terms, leader_count, remote_count)) {
        uint32_t slow = count_slow_leaders(sketch, leaders, leader_count);

        sketch_hang(sketch, RAMIFY_TREE_FLAT, 0, leaders, slow);
        route = switches_hang(sketch, leaders + slow, leader_count - slow);
        plan_within_hosts(sketch, positions, route.plan.segment_size);
    } else {
        route = sketch_hang_outermost(sketch, LINK_NETWORK,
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

    /* A relay is as urgent as any rank that it feeds. */
    for (uint32_t i = sketch->count; i-- > 0;)
        for (uint32_t child = i + 1; child <= i + route[i].descendants;
             child += 1 + route[child].descendants)
            if (route[i].priority < route[child].priority)
                route[i].priority = route[child].priority;
}

/* The origin's own copies would make it send twice. */
static bool stays_outside(const struct route_terms *terms, const struct waypoint *waypoint)
{
    return waypoint->rank == terms->origin || waypoint->standing == STANDING_STALLED ||
           (waypoint->standing == STANDING_SLOW &&
            host_of(terms, waypoint->rank) == host_of(terms, terms->origin));
}

static struct route_plan sort_and_choose(struct sketch *sketch, uint32_t rotation)
{
    for (struct member *member = sketch->members; member < sketch->members + sketch->count;
         member++) {
        member->turn = turn_of(sketch->terms, rotation, member->waypoint.rank);
        member->waypoint.seat = 0;
    }
    qsort(sketch->members, sketch->count, sizeof(struct member), by_urgency);
    return choose_parents(sketch);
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
                (struct member){ waypoint, .host = host_of(terms, waypoint.rank) };
    }

    struct route_plan route = sort_and_choose(&sketch, terms->rotation);

    /* A chain loads its relays alike as it is, and a rotation would lead two into one rank. */
    if (route.plan.tree == RAMIFY_TREE_CHAIN && terms->rotation != 0)
        route = sort_and_choose(&sketch, 0);
    write_route(&sketch, waypoints + outside);
    free(sketch.parents);
    free(sketch.members);
    return route;
}
