/*
 * The route of one message: a list in which each recipient is followed by its descendants.
 *
 * Each host's most urgent recipient leads it. The leaders get the message over the network, and
 * each passes it down a tree within its host, so that the payload enters a host once.
 * Where that is no faster, the origin sends to every recipient itself.
 *
 * A recipient that has stalled is a leaf under the origin. So is a slow one, but for the ranks on
 * its host: they are behind the same link, so it leads them.
 */
#ifndef RAMIFY_SCHEDULE_ROUTE_H
#define RAMIFY_SCHEDULE_ROUTE_H

#include "schedule/plan.h"
#include "util/fabric.h"

enum standing {
    STANDING_HEALTHY,
    STANDING_SLOW,
    STANDING_STALLED,
};

struct waypoint {
    int rank, priority;
    enum standing standing;
    uint32_t index; /* in the list as it was given */
    uint32_t descendants;
    uint32_t seat; /* in the circulant graph, or 0 if its parent sends it every segment */
};

struct route_terms {
    int origin, ranks;
    const int *hosts;            /* by rank; NULL if no two share one */
    const struct fabric *fabric; /* or NULL */
    struct link_model links[LINK_CLASSES];
    double attention[LINK_CLASSES]; /* as in plan.h */
    double segment_cost;            /* likewise, on the network */
    uint64_t length;
    struct plan wish;
    bool needs_one_source; /* as in plan.h */
    bool is_in_traffic;    /* likewise */
    uint32_t rotation;     /* different values give the relaying to different recipients */

    /* Unless NULL, it is told of each schedule in the route, the outermost first, and its root. */
    void (*observe)(void *argument, int root, struct plan plan, const struct plan_terms *terms);
    void *argument;
};

struct route_plan {
    struct plan plan; /* of the outermost schedule */
    enum link_class link_class;
    uint32_t members; /* the recipients in that schedule */
    uint32_t seats;   /* the origin's included; 0 without a circulant graph */
};

/* Put the waypoints, of which the caller sets rank, priority and standing, in the order of the
 * route. */
struct route_plan route_lay_out(const struct route_terms *terms, struct waypoint waypoints[],
                                uint32_t count);

#endif
