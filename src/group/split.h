/* A list of members, split by host. Hosts are numbered in the order of their first members. */
#ifndef RAMIFY_GROUP_SPLIT_H
#define RAMIFY_GROUP_SPLIT_H

#include "group/topology.h"

struct split {
    int host_count;
    int *members; /* host after host, and in the list's order within each */
    int *starts;  /* by host: where its members begin; one more marks the end */
};

struct split split_create(const struct topology *topology, const int members[], int count);
void split_destroy(struct split *split);

#endif
