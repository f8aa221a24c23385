/* From the times of single hops to the RAMIFY_* variables that describe those links. */
#ifndef RAMIFY_TOOLS_BENCH_LINK_VARIABLES_H
#define RAMIFY_TOOLS_BENCH_LINK_VARIABLES_H

#include "tools/bench/report.h"

/* Collective. Rank 0 prints those that the sizes can measure, on standard output. */
void link_variables_print(const struct result results[], int count);

#endif
