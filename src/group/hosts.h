/* The parts of a group that its hosts define. ramify/group.h gives their order. */
#ifndef RAMIFY_GROUP_HOSTS_H
#define RAMIFY_GROUP_HOSTS_H

#include "group/group.h"

ramify_group *group_host(const ramify_group *group, int host);
ramify_group *group_leaders(const ramify_group *group, int root);
ramify_group *group_local(const ramify_group *group, int root);

#endif
