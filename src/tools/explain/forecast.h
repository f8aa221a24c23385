/* What the engine would do with one multicast from rank 0 to all other ranks: a pure function. */
#ifndef RAMIFY_TOOLS_EXPLAIN_FORECAST_H
#define RAMIFY_TOOLS_EXPLAIN_FORECAST_H

#include <stddef.h>

#include "schedule/route.h"

/* One schedule in the route. */
struct stage {
    int root;
    struct plan plan;
    struct plan_terms terms;
};

struct edge {
    int from, to;
    uint64_t bytes;
};

struct forecast {
    struct route_terms terms;
    enum link_class outermost_links;
    struct stage *stages; /* the outermost first; the rest are within hosts */
    size_t stage_count;
    struct edge *edges; /* sorted, and one for each pair of ranks that payload passes between */
    size_t edge_count;
    uint64_t origin_bytes;
    double seconds; /* until the last recipient has it all */
};

/* `terms` needs an origin of 0, hosts, and at least two ranks; its hosts stay borrowed. */
struct forecast forecast_make(const struct route_terms *terms);
void forecast_free(struct forecast *forecast);

#endif
