/* Results on standard output, as a table or as CSV, a row as soon as it is known. */
#ifndef RAMIFY_TOOLS_BENCH_REPORT_H
#define RAMIFY_TOOLS_BENCH_REPORT_H

#include <stdio.h>

#include "tools/bench/settings.h"
#include "tools/bench/statistics.h"

struct result {
    int variant;
    size_t size;
    struct summary summary;
};

/* What is run, and how. It has no line break, and none of the user's text. */
void report_title(const struct settings *settings, FILE *file);

void report_heading(const struct settings *settings);
void report_row(const struct settings *settings, const struct result *result);

#endif
