/* A gnuplot script that holds its own data. NAME.gp draws NAME.svg in the current directory. */
#ifndef RAMIFY_TOOLS_BENCH_PLOT_H
#define RAMIFY_TOOLS_BENCH_PLOT_H

#include "tools/bench/report.h"

/* Before measuring, so that a bad name costs no time. These log why they fail. */
FILE *plot_open(const struct settings *settings);

/* The results of a variant are adjacent. Closes the file. */
bool plot_write(FILE *file, const struct settings *settings, const struct result *results,
                int count);

#endif
