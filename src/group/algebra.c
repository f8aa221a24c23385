#include "group/algebra.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

ramify_group *group_include(const ramify_group *group, const int ranks[], int count)
{
    int *members = group_reserve(count);

    for (int i = 0; i < count; i++)
        members[i] = group->members[ranks[i]];
    return group_adopt(group->topology, members, count);
}

ramify_group *group_exclude(const ramify_group *group, const int ranks[], int count)
{
    bool *excluded = allocate_zeroed((size_t)group->size, sizeof(*excluded));
    int *members = group_reserve(group->size - count), size = 0;

    for (int i = 0; i < count; i++)
        excluded[ranks[i]] = true;
    for (int rank = 0; rank < group->size; rank++)
        if (!excluded[rank])
            members[size++] = group->members[rank];
    free(excluded);
    return group_adopt(group->topology, members, size);
}

enum side {
    INSIDE,
    OUTSIDE
};

/* Copy the members of `group` that are on this side of `other`, and return how many they are. */
static int filter(const ramify_group *group, enum side side, const ramify_group *other, int kept[])
{
    int count = 0;

    for (int rank = 0; rank < group->size; rank++)
        if ((group_rank_of(other, group->members[rank]) != RAMIFY_NO_RANK) == (side == INSIDE))
            kept[count++] = group->members[rank];
    return count;
}

ramify_group *group_union(const ramify_group *first, const ramify_group *second)
{
    int outsiders = first->topology->size - first->size;
    int *members =
        group_reserve(first->size + (second->size < outsiders ? second->size : outsiders));

    memcpy(members, first->members, (size_t)first->size * sizeof(*members));
    return group_adopt(first->topology, members,
                       first->size + filter(second, OUTSIDE, first, members + first->size));
}

ramify_group *group_intersection(const ramify_group *first, const ramify_group *second)
{
    int *members = group_reserve(first->size);

    return group_adopt(first->topology, members, filter(first, INSIDE, second, members));
}

ramify_group *group_difference(const ramify_group *first, const ramify_group *second)
{
    int *members = group_reserve(first->size);

    return group_adopt(first->topology, members, filter(first, OUTSIDE, second, members));
}
