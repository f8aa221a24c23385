/*
 * The fixed routes on which the ranks of an exchange find their senders: pure functions.
 *
 * Ranks form teams, as a rule one for each host. Bundles go up a tree to each team's leader, across
 * between the leaders by Bruck's algorithm, and down again. Every hop carries exactly one bundle,
 * and only after its sender has had all that could have something for it. So a rank that has had
 * all its bundles knows that every rank has started, and that nothing more is on its way to it.
 */
#ifndef RAMIFY_EXCHANGE_OVERLAY_H
#define RAMIFY_EXCHANGE_OVERLAY_H

#include <stdbool.h>
#include <stddef.h>

#include "util/link_model.h"

enum {
    OVERLAY_CHILDREN = 16,
    OVERLAY_RADIX = 8,
    OVERLAY_MOST_ROUNDS = 11, /* for INT_MAX leaders */
    OVERLAY_MOST_HOPS = OVERLAY_CHILDREN + (OVERLAY_RADIX - 1) * OVERLAY_MOST_ROUNDS,
};

struct outlet {
    int rank;
    unsigned after; /* its bundle leaves when so many of the first inlets have brought theirs */
};

struct place {
    int position; /* in an order that keeps each team, and each subtree, together */
    int team;
};

/* One rank's view. */
struct overlay {
    int rank, team_count, largest_team;
    bool leads;
    bool relays_over_network; /* bytes may cross it more than once */

    int subtree_end; /* its own position is the first */
    unsigned child_count;
    int child_starts[OVERLAY_CHILDREN];

    /* Both in the order of their use. Children are the first inlets, and the last outlets. */
    unsigned inlet_count, outlet_count;
    int inlets[OVERLAY_MOST_HOPS];
    struct outlet outlets[OVERLAY_MOST_HOPS];

    struct place places[]; /* by rank */
};

/* `hosts` is by rank, equal for ranks that share one, and not negative. Release with free(). */
struct overlay *overlay_create(int rank, int size, const int hosts[]);

/* Through which outlet something for another rank goes on. */
unsigned overlay_outlet_for(const struct overlay *overlay, int target);

/* The longest payload that is better passed on by a leader, who does so for `sharers` ranks over
 * `path`, than sent over the network as a message of its own. */
static inline size_t overlay_longest_relayed(struct link_model network, struct link_model path,
                                             int sharers)
{
    return (size_t)(network.latency * path.bandwidth / sharers);
}

#endif
