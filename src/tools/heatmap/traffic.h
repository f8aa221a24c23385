/* The bytes between a job's ranks. */
#ifndef RAMIFY_TOOLS_HEATMAP_TRAFFIC_H
#define RAMIFY_TOOLS_HEATMAP_TRAFFIC_H

#include <stdint.h>

enum view {
    VIEW_LOGICAL,
    VIEW_LINKS,
    VIEWS,
};

enum {
    MOST_CELLS = 256 /* along each side */
};

/* A cell holds the sum over a square of ranks, which is one rank wide if the job fits. */
struct traffic {
    int ranks, ranks_a_cell, cells;
    uint64_t bytes[VIEWS][MOST_CELLS][MOST_CELLS]; /* by source, then destination */
    uint64_t most_sent[VIEWS];                     /* by any one rank */
    uint64_t sent[][VIEWS];                        /* by rank */
};

/* Release it with free(). */
struct traffic *traffic_create(int ranks);

void traffic_add(struct traffic *traffic, int from, int to, const uint64_t bytes[VIEWS]);

#endif
