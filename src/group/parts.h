/* The parts of a group on each host, or under each switch. ramify/group.h gives their order. */
#ifndef RAMIFY_GROUP_PARTS_H
#define RAMIFY_GROUP_PARTS_H

#include "group/group.h"

ramify_group *group_part(const ramify_group *group, enum level level, int part);
ramify_group *group_leaders(const ramify_group *group, enum level level, int root);
ramify_group *group_local(const ramify_group *group, enum level level, int root);

#endif
