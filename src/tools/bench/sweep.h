/* Running a mode's rounds for each variant and size. */
#ifndef RAMIFY_TOOLS_BENCH_SWEEP_H
#define RAMIFY_TOOLS_BENCH_SWEEP_H

#include "tools/bench/report.h"

/* Collective. Rank 0 prints the results and gets them; release them with free(). */
struct result *sweep_run(const struct settings *settings, int *count);

#endif
