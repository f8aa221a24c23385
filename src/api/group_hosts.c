/* A group's hosts, leaders and local members. */
#include "api/group_check.h"
#include "group/hosts.h"

ramify_status ramify_group_host_count(const ramify_group *group, int *count)
{
    if (!check_group(__func__, group, count))
        return RAMIFY_ERR_INVALID;
    *count = group->split.host_count;
    return RAMIFY_OK;
}

ramify_status ramify_group_host(const ramify_group *group, int host, ramify_group **result)
{
    if (!check_group(__func__, group, result) ||
        !check_number(__func__, "host", host, group->split.host_count))
        return RAMIFY_ERR_INVALID;
    *result = group_host(group, host);
    return RAMIFY_OK;
}

ramify_status ramify_group_leaders(const ramify_group *group, int root, ramify_group **result)
{
    if (!check_group(__func__, group, result) || !check_number(__func__, "rank", root, group->size))
        return RAMIFY_ERR_INVALID;
    *result = group_leaders(group, root);
    return RAMIFY_OK;
}

ramify_status ramify_group_local(const ramify_group *group, int root, ramify_group **result)
{
    if (!check_group(__func__, group, result) || !check_number(__func__, "rank", root, group->size))
        return RAMIFY_ERR_INVALID;
    *result = group_local(group, root);
    return RAMIFY_OK;
}
