#include "group/parts.h"

#include <stdbool.h>

static bool share_part(const ramify_group *group, enum level level, int member, int other)
{
    return group->topology->parts[member][level] == group->topology->parts[other][level];
}

ramify_group *group_part(const ramify_group *group, enum level level, int part)
{
    const int *starts = group->splits[level].starts;

    return group_create(group->topology, &group->splits[level].members[starts[part]],
                        starts[part + 1] - starts[part]);
}

ramify_group *group_leaders(const ramify_group *group, enum level level, int root)
{
    const struct split *split = &group->splits[level];
    int *leaders = group_reserve(split->part_count), count = 0;

    leaders[count++] = group->members[root];
    for (int part = 0; part < split->part_count; part++) {
        int first = split->members[split->starts[part]];

        if (!share_part(group, level, first, group->members[root]))
            leaders[count++] = first;
    }
    return group_adopt(group->topology, leaders, count);
}

ramify_group *group_local(const ramify_group *group, enum level level, int root)
{
    int *members = group_reserve(group->size), count = 0, caller = group->topology->rank;

    if (share_part(group, level, group->members[root], caller))
        members[count++] = group->members[root];
    for (int rank = 0; rank < group->size; rank++)
        if (rank != root && share_part(group, level, group->members[rank], caller))
            members[count++] = group->members[rank];
    return group_adopt(group->topology, members, count);
}
