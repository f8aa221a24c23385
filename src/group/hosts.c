#include "group/hosts.h"

#include <stdbool.h>

static bool share_host(const ramify_group *group, int member, int other)
{
    return group->topology->hosts[member] == group->topology->hosts[other];
}

ramify_group *group_host(const ramify_group *group, int host)
{
    const int *starts = group->split.starts;

    return group_create(group->topology, &group->split.members[starts[host]],
                        starts[host + 1] - starts[host]);
}

ramify_group *group_leaders(const ramify_group *group, int root)
{
    const struct split *split = &group->split;
    int *leaders = group_reserve(split->host_count), count = 0;

    leaders[count++] = group->members[root];
    for (int host = 0; host < split->host_count; host++) {
        int first = split->members[split->starts[host]];

        if (!share_host(group, first, group->members[root]))
            leaders[count++] = first;
    }
    return group_adopt(group->topology, leaders, count);
}

ramify_group *group_local(const ramify_group *group, int root)
{
    int *members = group_reserve(group->size), count = 0, caller = group->topology->rank;

    if (share_host(group, group->members[root], caller))
        members[count++] = group->members[root];
    for (int rank = 0; rank < group->size; rank++)
        if (rank != root && share_host(group, group->members[rank], caller))
            members[count++] = group->members[rank];
    return group_adopt(group->topology, members, count);
}
