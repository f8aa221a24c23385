#include "group/group.h"

#include <stdlib.h>

#include "util/memory.h"

int *group_reserve(int capacity)
{
    return allocate((size_t)capacity * sizeof(int));
}

ramify_group *group_adopt(struct topology *topology, int *members, int size)
{
    ramify_group *group = allocate(sizeof(*group));

    *group = (ramify_group){
        .topology = topology_retain(topology),
        .size = size,
        .members = members,
        .index = index_create(members, size),
    };
    for (enum level level = 0; level < LEVELS; level++)
        group->splits[level] = split_create(topology, level, members, size);
    return group;
}

ramify_group *group_create(struct topology *topology, const int members[], int size)
{
    int *copy = group_reserve(size);

    for (int rank = 0; rank < size; rank++)
        copy[rank] = members[rank];
    return group_adopt(topology, copy, size);
}

ramify_group *group_world(struct topology *topology)
{
    int *members = group_reserve(topology->size);

    for (int rank = 0; rank < topology->size; rank++)
        members[rank] = rank;
    return group_adopt(topology, members, topology->size);
}

void group_destroy(ramify_group *group)
{
    for (enum level level = 0; level < LEVELS; level++)
        split_destroy(&group->splits[level]);
    free(group->index);
    free(group->members);
    topology_release(group->topology);
    free(group);
}

int group_rank_of(const ramify_group *group, int member)
{
    const struct index_entry *entry = index_find(group->index, group->size, member);

    return entry != NULL ? entry->position : RAMIFY_NO_RANK;
}

ramify_likeness group_compare(const ramify_group *first, const ramify_group *second)
{
    ramify_likeness likeness = RAMIFY_GROUP_IDENTICAL;

    if (first->size != second->size)
        return RAMIFY_GROUP_UNEQUAL;
    for (int i = 0; i < first->size; i++) {
        if (first->index[i].value != second->index[i].value)
            return RAMIFY_GROUP_UNEQUAL;
        if (first->index[i].position != second->index[i].position)
            likeness = RAMIFY_GROUP_SIMILAR;
    }
    return likeness;
}

/* One-to-one, and every bit of the word reaches every bit of the result. */
static uint64_t mix(uint64_t word)
{
    for (int round = 0; round < 3; round++) {
        word *= UINT64_C(0x9e3779b97f4a7c15);
        word ^= word >> 32;
    }
    return word;
}

uint64_t group_identifier(const ramify_group *group)
{
    uint64_t hash = mix((uint64_t)group->size + 1);

    for (int rank = 0; rank < group->size; rank++)
        hash = mix(hash ^ (uint64_t)group->members[rank]);
    return hash;
}
