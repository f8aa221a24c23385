/* Sparse exchanges between neighbours, by any method, and the checking of what they deliver. */
#ifndef RAMIFY_TOOLS_BENCH_SPARSE_H
#define RAMIFY_TOOLS_BENCH_SPARSE_H

#include "tools/bench/trial.h"

/* One rank's part in one exchange. */
struct sparse {
    int neighbours;     /* it has as many targets, and as many sources */
    const int *targets; /* all different */
    const int *sources; /* only for a method that is meant to know them */
    size_t size;
    const unsigned char *outgoing; /* `size` bytes for each target, end to end */

    struct sparse_arrival *arrivals;
    int arrival_count;
    void *state; /* the method's */
};

struct sparse_arrival {
    int source;
    size_t length;
    void *bytes;
};

/* Any failure ends the job. */
struct sparse_method {
    /* Collective, before and after all rounds. Optional. */
    void (*start)(void);
    void (*stop)(void);

    /* Collective. Finds memory for what arrives, and reports it with sparse_note_arrival(). */
    void (*run)(struct sparse *sparse);
    void (*release)(struct sparse *sparse);
};

extern const struct sparse_method unknown_senders_method, known_senders_method, alltoall_method;

void sparse_note_arrival(struct sparse *sparse, int source, void *bytes, size_t length);

/* For methods that take a malloc() for each arrival. */
void *sparse_allocate_arrival(struct sparse *sparse, int source, size_t length);
void sparse_free_arrivals(struct sparse *sparse);

/* What a round measures. Both are collective, and `stop` returns the figure for all exchanges. */
struct sparse_meter {
    double (*start)(void);
    double (*stop)(double start);
};

extern const struct sparse_meter sparse_stopwatch;

void sparse_start(const struct sparse_method *method);
void sparse_stop(const struct sparse_method *method);

/* Run --count exchanges back to back, check them afterwards, and return the figure for each. */
double sparse_round(struct trial *trial, const struct sparse_method *method,
                    const struct sparse_meter *meter);

#endif
