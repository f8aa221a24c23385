/* A list of members, split by host or by switch. Parts are in the order of their first members. */
#ifndef RAMIFY_GROUP_SPLIT_H
#define RAMIFY_GROUP_SPLIT_H

#include "group/topology.h"

struct split {
    int part_count;
    int *members; /* part after part, and in the list's order within each */
    int *starts;  /* by part: where its members begin; one more marks the end */
};

struct split split_create(const struct topology *topology, enum level level, const int members[],
                          int count);
void split_destroy(struct split *split);

#endif
