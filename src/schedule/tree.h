/*
 * Who forwards to whom. Position 0 is the origin, and positions 1 to N are the recipients from the
 * most urgent to the least. No function here takes RAMIFY_TREE_AUTO. For
 * RAMIFY_TREE_CIRCULANT, the tree is the one that headers and the last segment take.
 */
#ifndef RAMIFY_SCHEDULE_TREE_H
#define RAMIFY_SCHEDULE_TREE_H

#include <stdint.h>

#include <ramify/tree.h>

/* Where a recipient stands in a route: a list in which each one is followed by its descendants. */
struct tree_place {
    uint32_t index;
    uint32_t descendants;
};

/* Always less than the position, which must not be 0. */
uint32_t tree_parent(ramify_tree tree, uint32_t recipients, uint32_t position);

/* The hops from the origin to the farthest recipient; for a circulant graph, a bound. */
uint32_t tree_depth(ramify_tree tree, uint32_t recipients);

/* The origin's children. No relay has more. */
uint32_t tree_fan_out(ramify_tree tree, uint32_t recipients);

/* Turn parents into places, both by position - 1. Siblings stand in order of urgency. */
void tree_lay_out(const uint32_t parents[], uint32_t recipients, struct tree_place places[]);

#endif
