#include "schedule/tree.h"

#include <stdlib.h>

#include "schedule/circulant.h"
#include "util/memory.h"

static uint32_t floor_log2(uint32_t number)
{
    return 31 - (uint32_t)__builtin_clz(number);
}

static uint32_t parent_in_circulant(uint32_t recipients, uint32_t position)
{
    struct circulant graph = circulant_of(recipients + 1);

    return circulant_parent(&graph, position);
}

uint32_t tree_parent(ramify_tree tree, uint32_t recipients, uint32_t position)
{
    switch (tree) {
    case RAMIFY_TREE_CHAIN:
        return position - 1;
    case RAMIFY_TREE_BINARY:
        return (position - 1) / 2;
    case RAMIFY_TREE_BINOMIAL:
        return position - (UINT32_C(1) << floor_log2(position));
    case RAMIFY_TREE_CIRCULANT:
        return parent_in_circulant(recipients, position);
    default:
        return 0;
    }
}

uint32_t tree_depth(ramify_tree tree, uint32_t recipients)
{
    switch (tree) {
    case RAMIFY_TREE_CHAIN:
        return recipients;
    case RAMIFY_TREE_BINARY:
    case RAMIFY_TREE_BINOMIAL:
        return floor_log2(recipients + 1);
    case RAMIFY_TREE_CIRCULANT:
        return tree_fan_out(tree, recipients);
    default:
        return recipients > 0;
    }
}

uint32_t tree_fan_out(ramify_tree tree, uint32_t recipients)
{
    if (recipients < 2)
        return recipients;
    switch (tree) {
    case RAMIFY_TREE_CHAIN:
        return 1;
    case RAMIFY_TREE_BINARY:
        return 2;
    case RAMIFY_TREE_BINOMIAL:
    case RAMIFY_TREE_CIRCULANT:
        return floor_log2(recipients) + 1;
    default:
        return recipients;
    }
}

void tree_lay_out(const uint32_t parents[], uint32_t recipients, struct tree_place places[])
{
    /* By position: the first child that has no place yet, and the next sibling; 0 for none. */
    struct family {
        uint32_t child, sibling;
    } *families = allocate_zeroed((size_t)recipients + 1, sizeof(*families));

    for (uint32_t position = recipients; position > 0; position--) {
        families[position].sibling = families[parents[position - 1]].child;
        families[parents[position - 1]].child = position;
    }
    for (uint32_t position = 0, index = 0; position > 0 || families[0].child > 0;) {
        uint32_t child = families[position].child;

        if (child > 0) {
            families[position].child = families[child].sibling;
            places[child - 1].index = index++;
            position = child;
        } else {
            places[position - 1].descendants = index - places[position - 1].index - 1;
            position = parents[position - 1];
        }
    }
    free(families);
}
