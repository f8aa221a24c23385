/* Groups made from other groups, in MPI's order. */
#ifndef RAMIFY_GROUP_ALGEBRA_H
#define RAMIFY_GROUP_ALGEBRA_H

#include "group/group.h"

ramify_group *group_include(const ramify_group *group, const int ranks[], int count);
ramify_group *group_exclude(const ramify_group *group, const int ranks[], int count);

ramify_group *group_union(const ramify_group *first, const ramify_group *second);
ramify_group *group_intersection(const ramify_group *first, const ramify_group *second);
ramify_group *group_difference(const ramify_group *first, const ramify_group *second);

#endif
