/*
 * Sets of hosts as Slurm writes them, such as "n[01-04,09],login". Semicolons or spaces separate
 * one set from the next.
 */
#ifndef RAMIFY_UTIL_HOSTLIST_H
#define RAMIFY_UTIL_HOSTLIST_H

#include <stdbool.h>

enum {
    HOSTLIST_NONE = -1
};

bool hostlist_is_valid(const char *sets);

/* The number of the first set that has the host, by its whole name or without its domain. The sets
 * must be valid. */
int hostlist_find(const char *sets, const char *host);

#endif
