/* A context's ranks and their hosts. Its groups share it, and keep it after the context is gone. */
#ifndef RAMIFY_GROUP_TOPOLOGY_H
#define RAMIFY_GROUP_TOPOLOGY_H

#include <stdatomic.h>

struct topology {
    atomic_size_t references;
    int rank, size;
    int hosts[]; /* by rank: equal for the ranks of one host */
};

/* With one reference. `hosts` is copied. */
struct topology *topology_create(int rank, int size, const int hosts[]);

struct topology *topology_retain(struct topology *topology);
void topology_release(struct topology *topology);

#endif
