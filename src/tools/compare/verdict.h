/* Whether two sets of runs differ by more than their noise: a pure function. */
#ifndef RAMIFY_TOOLS_COMPARE_VERDICT_H
#define RAMIFY_TOOLS_COMPARE_VERDICT_H

#include "tools/compare/results.h"

enum {
    FEWEST_RUNS = 3
};

/* On Ramify. */
enum verdict {
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_CLOSE, /* the medians hardly differ */
    VERDICT_NOISY, /* they do, but so do the runs of one side */
    VERDICT_TOO_FEW,
    VERDICTS,
};

struct spread {
    double least, median, most;
};

/* There must be at least one. */
struct spread spread_of(const struct samples *samples);

enum verdict verdict_on(const struct samples sides[SIDES]);

#endif
