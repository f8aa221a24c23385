#include "tools/explain/account.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/option_types.h"
#include "util/quantity.h"

static const char *const places[] = {
    [LINK_HOST] = "Within a host", [LINK_NETWORK] = "Between hosts"
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_link(enum link_class link_class, struct link_model model, struct link_model fixed)
{
    char latency[OPTION_TEXT_SIZE], bandwidth[OPTION_TEXT_SIZE];

    latency_type.format(&model.latency, latency);
    bandwidth_type.format(&model.bandwidth, bandwidth);
    printf("  %-14s latency %s%s, bandwidth %s%s\n", places[link_class], latency,
           fixed.latency > 0 ? "" : " (assumed)", bandwidth,
           fixed.bandwidth > 0 ? "" : " (assumed)");
}

static void print_links(const struct route_terms *terms, int hosts, const struct options *options)
{
    puts("\nLinks");
    if (hosts > 1)
        print_link(LINK_NETWORK, terms->links[LINK_NETWORK], options->links[LINK_NETWORK]);
    if (hosts < terms->ranks)
        print_link(LINK_HOST, terms->links[LINK_HOST], options->links[LINK_HOST]);
}

static bool are_alike(const struct stage *first, const struct stage *second)
{
    return first->plan.tree == second->plan.tree &&
           first->terms.recipients == second->terms.recipients;
}

/* One line for a stage and those like it; returns how many they are. */
static size_t print_stages(enum link_class link_class, const struct stage stages[], size_t count)
{
    char tree[OPTION_TEXT_SIZE];
    size_t alike = 1;

    while (alike < count && are_alike(stages, &stages[alike]))
        alike++;
    tree_type.format(&stages->plan.tree, tree);
    printf("  %-14s %s, to %" PRIu32 " rank%s", places[link_class], tree, stages->terms.recipients,
           plural(stages->terms.recipients));
    if (alike > 1)
        printf(" on each of %zu hosts", alike);
    putchar('\n');
    return alike;
}

static void print_schedule(const struct forecast *forecast)
{
    uint64_t length = forecast->terms.length, segment = forecast->stages->plan.segment_size;

    puts("\nSchedule");
    print_stages(forecast->outermost_links, forecast->stages, 1);
    for (size_t i = 1; i < forecast->stage_count;)
        i += print_stages(LINK_HOST, &forecast->stages[i], forecast->stage_count - i);
    if (length > segment)
        printf("  %-14s %" PRIu64 " of %s\n", "Segments", (length + segment - 1) / segment,
               rounded_bytes(segment).text);
    else
        printf("  %-14s one\n", "Segments");
    printf("  %-14s %s\n", "Rank 0 sends", rounded_bytes(forecast->origin_bytes).text);
    printf("  %-14s %s\n", "Predicted time", rounded_seconds(forecast->seconds).text);
}

static void print_alternatives(struct route_terms terms)
{
    printf("\n%-12s %14s %15s\n", "RAMIFY_TREE", "Rank 0 sends", "Predicted time");
    for (ramify_tree tree = RAMIFY_TREE_AUTO; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        char name[OPTION_TEXT_SIZE];

        terms.wish.tree = tree;

        struct forecast rival = forecast_make(&terms);

        tree_type.format(&tree, name);
        printf("  %-10s %14s %15s\n", name, rounded_bytes(rival.origin_bytes).text,
               rounded_seconds(rival.seconds).text);
        forecast_free(&rival);
    }
}

void account_print(const struct forecast *forecast, const struct options *options)
{
    const struct route_terms *terms = &forecast->terms;
    int recipients = terms->ranks - 1, hosts = terms->hosts[recipients] + 1;

    printf("%s from rank 0 to %d recipient%s, on %d host%s in all\n",
           rounded_bytes(terms->length).text, recipients, plural((uint64_t)recipients), hosts,
           plural((uint64_t)hosts));
    print_links(terms, hosts, options);
    print_schedule(forecast);
    print_alternatives(*terms);
}
