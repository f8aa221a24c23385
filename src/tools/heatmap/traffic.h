/* The bytes between a job's ranks, read from what RAMIFY_LINK_STATS printed. */
#ifndef RAMIFY_TOOLS_HEATMAP_TRAFFIC_H
#define RAMIFY_TOOLS_HEATMAP_TRAFFIC_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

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
};

/* Skips all other text, and adds up a job's restarts. Logs why it fails, under the file's name, and
 * then returns NULL. Release the result with free(). */
struct traffic *traffic_read(FILE *file, const char *name);

#endif
