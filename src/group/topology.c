#include "group/topology.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

struct topology *topology_create(int rank, int size, const int hosts[])
{
    struct topology *topology = allocate(sizeof(*topology) + (size_t)size * sizeof(*hosts));

    atomic_init(&topology->references, 1);
    topology->rank = rank;
    topology->size = size;
    memcpy(topology->hosts, hosts, (size_t)size * sizeof(*hosts));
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
