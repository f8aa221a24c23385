/* Where a context's ranks are. Its groups share this, and keep it after the context is gone. */
#ifndef RAMIFY_GROUP_TOPOLOGY_H
#define RAMIFY_GROUP_TOPOLOGY_H

#include <stdatomic.h>

#include "util/fabric.h"

enum level {
    LEVEL_HOST,
    LEVEL_SWITCH,
    LEVELS,
};

struct topology {
    atomic_size_t references;
    int rank, size;
    int parts[][LEVELS]; /* by rank: equal for the ranks of one host, or of one switch */
};

/* With one reference. It keeps neither argument. Without a fabric, all ranks share a switch. */
struct topology *topology_create(int rank, int size, const int hosts[],
                                 const struct fabric *fabric);

struct topology *topology_retain(struct topology *topology);
void topology_release(struct topology *topology);

#endif
