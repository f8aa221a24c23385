#include "tools/explain/forecast.h"

#include <stdlib.h>

#include "schedule/circulant.h"
#include "util/memory.h"

static void note_stage(void *argument, int root, struct plan plan, const struct plan_terms *terms)
{
    struct forecast *forecast = argument;

    forecast->stages[forecast->stage_count++] = (struct stage){ root, plan, *terms };
}

/* A host's tree runs while its leader is still being fed, so only the rest of its time adds. */
static double predict(const struct forecast *forecast)
{
    double outermost = plan_seconds(forecast->stages->plan, &forecast->stages->terms);
    double latest = outermost;

    for (size_t i = 1; i < forecast->stage_count; i++) {
        const struct stage *stage = &forecast->stages[i];
        uint64_t length = stage->terms.length, segment = stage->plan.segment_size;
        double feeding = length > segment ? (double)(length - segment) / stage->terms.feed : 0;
        double end = plan_seconds(stage->plan, &stage->terms);

        if (stage->root != 0)
            end += outermost - feeding;
        latest = end > latest ? end : latest;
    }
    return latest;
}

static void add_edge(struct forecast *forecast, int from, int to, uint64_t bytes)
{
    forecast->edges[forecast->edge_count++] = (struct edge){ from, to, bytes };
    if (from == 0)
        forecast->origin_bytes += bytes;
}

/* The children among whole subtrees. Those with a seat get only their header this way. */
static void add_children(struct forecast *forecast, int parent, const struct waypoint subtrees[],
                         uint32_t count)
{
    for (uint32_t child = 0; child < count; child += 1 + subtrees[child].descendants)
        if (subtrees[child].seat == 0)
            add_edge(forecast, parent, subtrees[child].rank, forecast->terms.length);
}

static void add_circle(struct forecast *forecast, const struct circulant *graph,
                       const struct waypoint route[], uint32_t count)
{
    uint64_t length = forecast->terms.length, segment = forecast->stages->plan.segment_size;
    uint64_t segments = (length + segment - 1) / segment;
    int *ranks = allocate_zeroed(graph->seats, sizeof(*ranks));

    for (uint32_t i = 0; i < count; i++)
        if (route[i].seat > 0)
            ranks[route[i].seat] = route[i].rank;
    for (uint32_t seat = 0; seat < graph->seats; seat++)
        for (uint32_t round = 0; round < graph->rounds; round++) {
            uint32_t next = circulant_next(graph, seat, round);

            if (next == 0)
                continue;

            struct stripe stripe = circulant_stripe(graph, next, round, segments);
            uint64_t lacking =
                stripe_carries(&stripe, segments - 1) ? segments * segment - length : 0;

            if (stripe.count > 0)
                add_edge(forecast, ranks[seat], ranks[next], stripe.count * segment - lacking);
        }
    free(ranks);
}

static int by_ends(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;

    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static void find_edges(struct forecast *forecast, const struct waypoint route[], uint32_t count,
                       uint32_t seats)
{
    struct circulant graph = circulant_of(seats > 0 ? seats : 1);

    forecast->edges = allocate_zeroed(count + (size_t)seats * graph.rounds, sizeof(struct edge));
    add_children(forecast, 0, route, count);
    for (uint32_t i = 0; i < count; i++)
        add_children(forecast, route[i].rank, route + i + 1, route[i].descendants);
    add_circle(forecast, &graph, route, count);
    qsort(forecast->edges, forecast->edge_count, sizeof(struct edge), by_ends);
}

struct forecast forecast_make(const struct route_terms *terms)
{
    uint32_t count = (uint32_t)terms->ranks - 1;
    struct waypoint *route = allocate_zeroed(count, sizeof(*route));
    struct forecast forecast = { .terms = *terms,
                                 .stages = allocate_zeroed(count + 1, sizeof(struct stage)) };
    struct route_terms observed = *terms;

    observed.observe = note_stage;
    observed.argument = &forecast;
    for (uint32_t i = 0; i < count; i++)
        route[i].rank = (int)i + 1;

    struct route_plan plan = route_lay_out(&observed, route, count);

    forecast.outermost_links = plan.link_class;
    forecast.seconds = predict(&forecast);
    find_edges(&forecast, route, count, plan.seats);
    free(route);
    return forecast;
}

void forecast_free(struct forecast *forecast)
{
    free(forecast->stages);
    free(forecast->edges);
}
