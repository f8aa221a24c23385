/* What the runs of a comparison have measured, and what their output says. */
#ifndef RAMIFY_TOOLS_COMPARE_RESULTS_H
#define RAMIFY_TOOLS_COMPARE_RESULTS_H

#include <stdint.h>
#include <stdio.h>

#include "tools/compare/side.h"

enum {
    MOST_RUNS = 100,
    TITLE_SIZE = 256,
    NAME_SIZE = 64,
};

/* A figure from each run. Less is better. */
struct samples {
    double values[MOST_RUNS];
    int count;
};

struct row {
    char name[NAME_SIZE], unit[NAME_SIZE];
    struct samples sides[SIDES];
    struct row *next;
};

/* Empty when zero. */
struct results {
    struct samples seconds[SIDES];

    /* The most that one rank sent. Stock's is what a rank of a run on Ramify addressed to others.
     */
    struct samples busiest_bytes[SIDES];

    /* Of `ramify bench`, if that is the job. */
    char title[TITLE_SIZE];
    struct row *rows;
};

/* Add a run, of which each side may have MOST_RUNS. Returns whether its output shows that Ramify
 * was StarPU-MPI's backend. */
bool results_add(struct results *results, enum side side, double seconds, FILE *output);

void results_destroy(struct results *results);

#endif
