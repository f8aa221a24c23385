/* A group's parts, leaders and local members, by host and by switch. */
#include "api/group_check.h"
#include "group/parts.h"

static ramify_status count_parts(const char *function, const ramify_group *group, enum level level,
                                 int *count)
{
    if (!check_group(function, group, count))
        return RAMIFY_ERR_INVALID;
    *count = group->splits[level].part_count;
    return RAMIFY_OK;
}

static ramify_status make_part(const char *function, const ramify_group *group, enum level level,
                               int part, ramify_group **result)
{
    if (!check_group(function, group, result) ||
        !check_number(function, level == LEVEL_HOST ? "host" : "switch", part,
                      group->splits[level].part_count))
        return RAMIFY_ERR_INVALID;
    *result = group_part(group, level, part);
    return RAMIFY_OK;
}

static ramify_status make_rooted(const char *function,
                                 ramify_group *(*make)(const ramify_group *, enum level, int),
                                 const ramify_group *group, enum level level, int root,
                                 ramify_group **result)
{
    if (!check_group(function, group, result) || !check_number(function, "rank", root, group->size))
        return RAMIFY_ERR_INVALID;
    *result = make(group, level, root);
    return RAMIFY_OK;
}

ramify_status ramify_group_host_count(const ramify_group *group, int *count)
{
    return count_parts(__func__, group, LEVEL_HOST, count);
}

ramify_status ramify_group_host(const ramify_group *group, int host, ramify_group **result)
{
    return make_part(__func__, group, LEVEL_HOST, host, result);
}

ramify_status ramify_group_leaders(const ramify_group *group, int root, ramify_group **result)
{
    return make_rooted(__func__, group_leaders, group, LEVEL_HOST, root, result);
}

ramify_status ramify_group_local(const ramify_group *group, int root, ramify_group **result)
{
    return make_rooted(__func__, group_local, group, LEVEL_HOST, root, result);
}

ramify_status ramify_group_switch_count(const ramify_group *group, int *count)
{
    return count_parts(__func__, group, LEVEL_SWITCH, count);
}

ramify_status ramify_group_switch(const ramify_group *group, int number, ramify_group **result)
{
    return make_part(__func__, group, LEVEL_SWITCH, number, result);
}

ramify_status ramify_group_switch_leaders(const ramify_group *group, int root,
                                          ramify_group **result)
{
    return make_rooted(__func__, group_leaders, group, LEVEL_SWITCH, root, result);
}

ramify_status ramify_group_switch_local(const ramify_group *group, int root, ramify_group **result)
{
    return make_rooted(__func__, group_local, group, LEVEL_SWITCH, root, result);
}
