/*
 * In each phase the origin sends one new segment a round, its "colour" being that round. During the
 * phase every seat gets one of them, its base colour, down a binomial-like tree. In the other
 * rounds it collects the remaining colours of the phase before. Sets of colours are bit masks.
 */
#include "schedule/circulant.h"

struct circulant circulant_of(uint32_t seats)
{
    struct circulant graph = { .seats = seats };

    while ((UINT64_C(1) << graph.rounds) < seats)
        graph.rounds++;
    graph.skips[graph.rounds] = seats;
    for (uint32_t round = graph.rounds; round > 0; round--)
        graph.skips[round - 1] = (graph.skips[round] + 1) / 2;
    return graph;
}

uint32_t circulant_next(const struct circulant *graph, uint32_t seat, uint32_t round)
{
    return (seat + graph->skips[round]) % graph->seats;
}

/* The round in which a seat gets its base colour. */
static uint32_t home_round(const struct circulant *graph, uint32_t seat)
{
    uint32_t round = 0;

    while (graph->skips[round + 1] <= seat)
        round++;
    return round;
}

uint32_t circulant_previous(const struct circulant *graph, uint32_t seat, uint32_t round)
{
    return (seat + graph->seats - graph->skips[round]) % graph->seats;
}

uint32_t circulant_parent(const struct circulant *graph, uint32_t seat)
{
    return seat - graph->skips[home_round(graph, seat)];
}

/* The base colours of the seats from `low` to `high`. Beyond each skip, they repeat from seat 1. */
static uint32_t colours_between(const struct circulant *graph, uint32_t low, uint32_t high)
{
    uint32_t colours = 0;

    while (high > 0 && low <= high) {
        uint32_t round = home_round(graph, high), skip = graph->skips[round];

        if (low > skip) {
            low -= skip;
            high -= skip;
            continue;
        }
        colours |= UINT32_C(1) << round;
        if (high > skip)
            colours |= (UINT32_C(2) << home_round(graph, high - skip)) - 1;
        high = skip - 1;
    }
    return colours;
}

/* The base colours of the seats from `nearest` to `farthest` places before this one. */
static uint32_t colours_behind(const struct circulant *graph, uint32_t seat, uint32_t nearest,
                               uint32_t farthest)
{
    uint32_t low = (seat + graph->seats - farthest) % graph->seats;
    uint32_t high = (seat + graph->seats - nearest) % graph->seats;

    if (low <= high)
        return colours_between(graph, low, high);
    return colours_between(graph, low, graph->seats - 1) | colours_between(graph, 1, high);
}

static uint32_t highest(uint32_t colours)
{
    return 31 - (uint32_t)__builtin_clz(colours);
}

/* A seat takes the highest colour that it lacks among those that can have reached its sender. */
static uint32_t collected_colour(const struct circulant *graph, uint32_t seat, uint32_t last_round)
{
    uint32_t held = colours_between(graph, seat, seat), reach = 0, colour = 0;
    uint32_t home = home_round(graph, seat);

    for (uint32_t round = 0; round <= last_round; round++) {
        uint32_t skip = graph->skips[round], next_skip = graph->skips[round + 1];
        uint32_t offered = (UINT32_C(1) << graph->rounds) - 1;

        reach += skip;
        if (round == home)
            continue;
        if (round + 1 < graph->rounds) {
            offered = colours_behind(graph, seat, skip, next_skip - 1);
            if ((offered & ~held) == 0)
                offered = colours_behind(graph, seat, next_skip, reach);
        }
        colour = highest(offered & ~held);
        held |= UINT32_C(1) << colour;
    }
    return colour;
}

/* The first phase starts late, so that the last segment is alone in the last phase. There it takes
 * every colour, and so reaches all seats within that phase. */
struct stripe circulant_stripe(const struct circulant *graph, uint32_t seat, uint32_t round,
                               uint64_t segments)
{
    uint32_t rounds = graph->rounds, late = (rounds - (uint32_t)((segments - 1) % rounds)) % rounds;
    bool is_base = round == home_round(graph, seat);
    uint32_t colour = is_base ? highest(colours_between(graph, seat, seat))
                              : collected_colour(graph, seat, round);
    uint32_t skipped = colour < late, idle_phases = skipped + !is_base;
    uint64_t phases = (segments - 1 + late) / rounds + 1;

    return (struct stripe){ .first = colour + skipped * rounds - late,
                            .count = phases > idle_phases ? phases - idle_phases : 0,
                            .last = segments - 1,
                            .stride = rounds,
                            .first_round = idle_phases * rounds + round - late };
}
