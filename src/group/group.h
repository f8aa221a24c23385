/*
 * The group behind ramify/group.h. Nothing in this folder checks its arguments: members and ranks
 * are in range and distinct, and two groups share a topology.
 */
#ifndef RAMIFY_GROUP_GROUP_H
#define RAMIFY_GROUP_GROUP_H

#include <ramify/group.h>

#include "group/index.h"
#include "group/split.h"
#include "group/topology.h"

struct ramify_group {
    struct topology *topology;
    int size;
    int *members;              /* by rank */
    struct index_entry *index; /* of the members */
    struct split splits[LEVELS];
};

/* Room for members, to be filled and given to group_adopt(). */
int *group_reserve(int capacity);

/* The group takes `members` over. */
ramify_group *group_adopt(struct topology *topology, int *members, int size);

/* `members` is copied. */
ramify_group *group_create(struct topology *topology, const int members[], int size);

ramify_group *group_world(struct topology *topology);
void group_destroy(ramify_group *group);

/* Or RAMIFY_NO_RANK. */
int group_rank_of(const ramify_group *group, int member);

ramify_likeness group_compare(const ramify_group *first, const ramify_group *second);
uint64_t group_identifier(const ramify_group *group);

#endif
