/* Including and excluding ranks, and the operations on two groups. */
#include <stdlib.h>

#include "api/context.h"
#include "api/group_check.h"
#include "group/algebra.h"
#include "util/memory.h"

typedef ramify_group *selection(const ramify_group *group, const int ranks[], int count);
typedef ramify_group *combination(const ramify_group *first, const ramify_group *second);

static ramify_status select_ranks(const char *function, selection *operation,
                                  const ramify_group *group, const int *ranks, size_t count,
                                  ramify_group **result)
{
    if (!check_group(function, group, result) ||
        !check_distinct_numbers(function, "rank", ranks, count, group->size))
        return RAMIFY_ERR_INVALID;
    *result = operation(group, ranks, (int)count);
    return RAMIFY_OK;
}

/* `ranks` has room for as many as the group has. */
static ramify_status append_range(const char *function, const ramify_group *group,
                                  ramify_range range, int ranks[], int *count)
{
    if (!check_number(function, "rank", range.first, group->size) ||
        !check_number(function, "rank", range.last, group->size))
        return RAMIFY_ERR_INVALID;

    int span = range.last - range.first;

    if (range.stride == 0 || (span != 0 && (span < 0) != (range.stride < 0)))
        return REFUSE("%s: a stride of %d does not lead from rank %d to rank %d", function,
                      range.stride, range.first, range.last);

    /* Counting the steps first keeps a huge stride from overflowing past the last rank. */
    int steps = span / range.stride;

    if (steps >= group->size - *count)
        return REFUSE("%s: the ranges overlap: they hold more than the group's %d ranks", function,
                      group->size);
    for (int step = 0; step <= steps; step++)
        ranks[(*count)++] = range.first + step * range.stride;
    return RAMIFY_OK;
}

static ramify_status select_ranges(const char *function, selection *operation,
                                   const ramify_group *group, const ramify_range *ranges,
                                   size_t count, ramify_group **result)
{
    if (!check_group(function, group, result) || !check_array(function, "range", ranges, count))
        return RAMIFY_ERR_INVALID;

    int *ranks = allocate((size_t)group->size * sizeof(*ranks)), rank_count = 0;
    ramify_status status = RAMIFY_OK;

    for (size_t i = 0; i < count && status == RAMIFY_OK; i++)
        status = append_range(function, group, ranges[i], ranks, &rank_count);
    if (status == RAMIFY_OK)
        status = select_ranks(function, operation, group, ranks, (size_t)rank_count, result);
    free(ranks);
    return status;
}

static ramify_status combine(const char *function, combination *operation,
                             const ramify_group *first, const ramify_group *second,
                             ramify_group **result)
{
    if (!check_pair(function, first, second) || !check_group(function, first, result))
        return RAMIFY_ERR_INVALID;
    *result = operation(first, second);
    return RAMIFY_OK;
}

ramify_status ramify_group_include(const ramify_group *group, const int *ranks, size_t count,
                                   ramify_group **result)
{
    return select_ranks(__func__, group_include, group, ranks, count, result);
}

ramify_status ramify_group_exclude(const ramify_group *group, const int *ranks, size_t count,
                                   ramify_group **result)
{
    return select_ranks(__func__, group_exclude, group, ranks, count, result);
}

ramify_status ramify_group_include_ranges(const ramify_group *group, const ramify_range *ranges,
                                          size_t count, ramify_group **result)
{
    return select_ranges(__func__, group_include, group, ranges, count, result);
}

ramify_status ramify_group_exclude_ranges(const ramify_group *group, const ramify_range *ranges,
                                          size_t count, ramify_group **result)
{
    return select_ranges(__func__, group_exclude, group, ranges, count, result);
}

ramify_status ramify_group_union(const ramify_group *first, const ramify_group *second,
                                 ramify_group **result)
{
    return combine(__func__, group_union, first, second, result);
}

ramify_status ramify_group_intersection(const ramify_group *first, const ramify_group *second,
                                        ramify_group **result)
{
    return combine(__func__, group_intersection, first, second, result);
}

ramify_status ramify_group_difference(const ramify_group *first, const ramify_group *second,
                                      ramify_group **result)
{
    return combine(__func__, group_difference, first, second, result);
}
