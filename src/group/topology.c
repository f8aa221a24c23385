#include "group/topology.h"

#include <stdlib.h>

#include "util/memory.h"

struct topology *topology_create(int rank, int size, const int hosts[], const struct fabric *fabric)
{
    struct topology *topology = allocate(sizeof(*topology) + (size_t)size * sizeof(int[LEVELS]));

    atomic_init(&topology->references, 1);
    topology->rank = rank;
    topology->size = size;
    for (int i = 0; i < size; i++) {
        topology->parts[i][LEVEL_HOST] = hosts[i];
        topology->parts[i][LEVEL_SWITCH] = fabric != NULL ? fabric->sites[i].leaf : 0;
    }
    return topology;
}

struct topology *topology_retain(struct topology *topology)
{
    topology->references++;
    return topology;
}

void topology_release(struct topology *topology)
{
    if (--topology->references == 0)
        free(topology);
}
