/* What the rounds of one measurement come to. */
#ifndef RAMIFY_TOOLS_BENCH_STATISTICS_H
#define RAMIFY_TOOLS_BENCH_STATISTICS_H

struct summary {
    double minimum, median;
    double spread; /* between the quartiles */
    int count;
};

/* Sorts the samples, of which there must be at least one. */
struct summary summarise(double *samples, int count);

#endif
