#include "tools/explain/graph.h"

#include <inttypes.h>

#include "util/option_types.h"
#include "util/quantity.h"

static const char *const colours[] = { [LINK_HOST] = "#777777", [LINK_NETWORK] = "#1f5fa8" };

static bool is_circle(const struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->edge_count; i++)
        if (forecast->edges[i].bytes < forecast->terms.length)
            return true;
    return false;
}

static void write_title(FILE *file, const struct forecast *forecast)
{
    char tree[OPTION_TEXT_SIZE];

    tree_type.format(&forecast->stages->plan.tree, tree);
    fprintf(file,
            "  label=\"%s from rank 0 to %d more: %s, predicted %s\\n"
            "blue: between hosts; grey: within a host%s\"\n",
            rounded_bytes(forecast->terms.length).text, forecast->terms.ranks - 1, tree,
            rounded_seconds(forecast->seconds).text,
            is_circle(forecast) ? "; a thin arrow carries a part of the segments" : "");
}

static void write_hosts(FILE *file, const struct route_terms *terms)
{
    for (int first = 0, end; first < terms->ranks; first = end) {
        for (end = first + 1; end < terms->ranks && terms->hosts[end] == terms->hosts[first];)
            end++;
        if (end - first == 1)
            continue;
        fprintf(file, "  subgraph cluster_%d { label=\"host %d\"; style=rounded; color=\"%s\";",
                terms->hosts[first], terms->hosts[first], colours[LINK_HOST]);
        for (int rank = first; rank < end; rank++)
            fprintf(file, " %d;", rank);
        fputs(" }\n", file);
    }
}

static void write_edge(FILE *file, const struct route_terms *terms, const struct edge *edge)
{
    bool is_local = terms->hosts[edge->from] == terms->hosts[edge->to];
    double share = terms->length > 0 ? (double)edge->bytes / (double)terms->length : 1;

    fprintf(file, "  %d -> %d [color=\"%s\", penwidth=%.1f, tooltip=\"%" PRIu64 " bytes\"]\n",
            edge->from, edge->to, colours[is_local ? LINK_HOST : LINK_NETWORK], 0.5 + 2 * share,
            edge->bytes);
}

void graph_write(FILE *file, const struct forecast *forecast)
{
    fputs("digraph multicast {\n", file);
    write_title(file, forecast);
    fputs("  graph [labelloc=t, fontname=Helvetica, rankdir=LR, pad=0.2]\n"
          "  node [shape=circle, fixedsize=true, width=0.5, fontname=Helvetica]\n"
          "  0 [style=filled, fillcolor=\"#ffd27f\"]\n",
          file);
    if (is_circle(forecast) && forecast->stage_count == 1)
        fputs("  graph [layout=circo, mindist=0.4]\n", file);
    write_hosts(file, &forecast->terms);
    for (size_t i = 0; i < forecast->edge_count; i++)
        write_edge(file, &forecast->terms, &forecast->edges[i]);
    fputs("}\n", file);
}
