/* The checks on the arguments of ramify/group.h. Each logs why it fails, in the function's name. */
#ifndef RAMIFY_API_GROUP_CHECK_H
#define RAMIFY_API_GROUP_CHECK_H

#include <stdbool.h>

#include "group/group.h"

/* `name` is what the log calls the argument, or one of its elements. */
bool check_pointer(const char *function, const char *name, const void *pointer);
bool check_array(const char *function, const char *name, const void *array, size_t count);

/* Numbers are from 0 to bound - 1. */
bool check_number(const char *function, const char *name, int number, int bound);
bool check_numbers(const char *function, const char *name, const int numbers[], size_t count,
                   int bound);
bool check_distinct_numbers(const char *function, const char *name, const int numbers[],
                            size_t count, int bound);

/* A group, and the place for what is asked of it. */
bool check_group(const char *function, const ramify_group *group, const void *result);

/* Two groups of one context. */
bool check_pair(const char *function, const ramify_group *first, const ramify_group *second);

#endif
