#include "api/group_check.h"

#include <stdlib.h>

#include "util/log.h"

#define FAIL(...) (log_error(__VA_ARGS__), false)

bool check_pointer(const char *function, const char *name, const void *pointer)
{
    return pointer != NULL || FAIL("%s: the %s is NULL", function, name);
}

bool check_array(const char *function, const char *name, const void *array, size_t count)
{
    return array != NULL || count == 0 ||
           FAIL("%s: the list of %zu %ss is NULL", function, count, name);
}

bool check_number(const char *function, const char *name, int number, int bound)
{
    if (bound == 0)
        return FAIL("%s: %s %d is out of range: the group is empty", function, name, number);
    if (number < 0 || number >= bound)
        return FAIL("%s: %s %d is out of range: the %ss are 0 to %d", function, name, number, name,
                    bound - 1);
    return true;
}

bool check_numbers(const char *function, const char *name, const int numbers[], size_t count,
                   int bound)
{
    bool valid = check_array(function, name, numbers, count);

    for (size_t i = 0; i < count && valid; i++)
        valid = check_number(function, name, numbers[i], bound);
    return valid;
}

bool check_distinct_numbers(const char *function, const char *name, const int numbers[],
                            size_t count, int bound)
{
    if (count > (size_t)bound)
        return FAIL("%s: %zu %ss are listed, but there are only %d", function, count, name, bound);
    if (!check_numbers(function, name, numbers, count, bound))
        return false;

    struct index_entry *index = index_create(numbers, (int)count);
    const struct index_entry *repeat = index_find_repeat(index, (int)count);
    bool valid = repeat == NULL || FAIL("%s: %s %d is repeated", function, name, repeat->value);

    free(index);
    return valid;
}

bool check_group(const char *function, const ramify_group *group, const void *result)
{
    return check_pointer(function, "group", group) &&
           check_pointer(function, "place for the result", result);
}

bool check_pair(const char *function, const ramify_group *first, const ramify_group *second)
{
    if (first == NULL || second == NULL)
        return FAIL("%s: the %s group is NULL", function, first == NULL ? "first" : "second");
    return first->topology == second->topology ||
           FAIL("%s: the groups are of different contexts", function);
}
