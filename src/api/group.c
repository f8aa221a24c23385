/* Creating, querying and freeing groups. */
#include "api/context.h"
#include "api/group_check.h"
#include "group/algebra.h"

static bool check_context(const char *function, const ramify_context *context,
                          ramify_group **result)
{
    return check_pointer(function, "context", context) &&
           check_pointer(function, "place for the result", result);
}

ramify_status ramify_group_world(const ramify_context *context, ramify_group **result)
{
    if (!check_context(__func__, context, result))
        return RAMIFY_ERR_INVALID;
    *result = group_world(context->topology);
    return RAMIFY_OK;
}

ramify_status ramify_group_create(const ramify_context *context, const int *members, size_t count,
                                  ramify_group **result)
{
    if (!check_context(__func__, context, result) ||
        !check_distinct_numbers(__func__, "member", members, count, context->topology->size))
        return RAMIFY_ERR_INVALID;
    *result = group_create(context->topology, members, (int)count);
    return RAMIFY_OK;
}

ramify_status ramify_group_add(const ramify_group *group, const int *members, size_t count,
                               ramify_group **result)
{
    if (!check_group(__func__, group, result) ||
        !check_distinct_numbers(__func__, "member", members, count, group->topology->size))
        return RAMIFY_ERR_INVALID;
    for (size_t i = 0; i < count; i++)
        if (group_rank_of(group, members[i]) != RAMIFY_NO_RANK)
            return REFUSE("%s: member %d is already in the group", __func__, members[i]);

    ramify_group *added = group_create(group->topology, members, (int)count);

    *result = group_union(group, added);
    group_destroy(added);
    return RAMIFY_OK;
}

ramify_status ramify_group_duplicate(const ramify_group *group, ramify_group **result)
{
    if (!check_group(__func__, group, result))
        return RAMIFY_ERR_INVALID;
    *result = group_create(group->topology, group->members, group->size);
    return RAMIFY_OK;
}

void ramify_group_free(ramify_group *group)
{
    if (group != NULL)
        group_destroy(group);
}

ramify_status ramify_group_size(const ramify_group *group, int *size)
{
    if (!check_group(__func__, group, size))
        return RAMIFY_ERR_INVALID;
    *size = group->size;
    return RAMIFY_OK;
}

ramify_status ramify_group_rank(const ramify_group *group, int *rank)
{
    if (!check_group(__func__, group, rank))
        return RAMIFY_ERR_INVALID;
    *rank = group_rank_of(group, group->topology->rank);
    return RAMIFY_OK;
}

ramify_status ramify_group_members(const ramify_group *group, int *members, size_t capacity)
{
    if (!check_pointer(__func__, "group", group) ||
        !check_array(__func__, "member", members, capacity))
        return RAMIFY_ERR_INVALID;
    if (capacity < (size_t)group->size)
        return REFUSE("%s: %d members do not fit in a list of %zu", __func__, group->size,
                      capacity);
    for (int rank = 0; rank < group->size; rank++)
        members[rank] = group->members[rank];
    return RAMIFY_OK;
}

ramify_status ramify_group_identifier(const ramify_group *group, uint64_t *identifier)
{
    if (!check_group(__func__, group, identifier))
        return RAMIFY_ERR_INVALID;
    *identifier = group_identifier(group);
    return RAMIFY_OK;
}

ramify_status ramify_group_compare(const ramify_group *first, const ramify_group *second,
                                   ramify_likeness *likeness)
{
    if (!check_pair(__func__, first, second) || !check_group(__func__, first, likeness))
        return RAMIFY_ERR_INVALID;
    *likeness = group_compare(first, second);
    return RAMIFY_OK;
}

ramify_status ramify_group_translate(const ramify_group *from, const int *ranks, size_t count,
                                     const ramify_group *to, int *translated)
{
    if (!check_pair(__func__, from, to) ||
        !check_array(__func__, "translated rank", translated, count) ||
        !check_numbers(__func__, "rank", ranks, count, from->size))
        return RAMIFY_ERR_INVALID;
    for (size_t i = 0; i < count; i++)
        translated[i] = group_rank_of(to, from->members[ranks[i]]);
    return RAMIFY_OK;
}
