/* A benchmark. To add one, define it in a file of its own and list it in mode.c. */
#ifndef RAMIFY_TOOLS_BENCH_MODE_H
#define RAMIFY_TOOLS_BENCH_MODE_H

#include "tools/bench/settings.h"
#include "tools/bench/trial.h"

enum {
    SWEEP_FLAGS =
        FLAG(LAYER) | FLAG(ORDER) | FLAG(SEED) | FLAG(SIZES) | FLAG(MULTIPLIER) | FLAG(INCREMENT),
    SPARSE_FLAGS = (SWEEP_FLAGS & ~FLAG(LAYER)) | FLAG(NEIGHBOURS) | FLAG(COUNT)
};

enum unit {
    UNIT_SECONDS,
    UNIT_PERCENT,
    UNIT_MESSAGES
};

struct mode {
    const char *name;
    const char *measure; /* what a round's figure is */
    enum unit unit;
    const char *const *variants; /* ends with NULL; each is a curve of the plot */
    unsigned flags;              /* that it takes, besides those that all modes do */
    const char *count_help, *time_help;
    int min_ranks;
    bool shows_bandwidth; /* a figure is the time for one payload to cross one link */

    /* For `ramify compare`. The second holds unless variants are named. */
    bool lacks_stock, compares_first_variant;

    /* Defaults. */
    const char *sizes; /* NULL if it has none */
    double time;
    int repeat;

    /* Why the variant cannot run with these settings, or NULL. Optional. */
    const char *(*objection)(const struct settings *settings, int variant);
    /* Called before the layer is started for a variant, and after it is stopped. Optional. */
    void (*configure)(int variant);
    void (*conclude)(int variant);
    /* Collective. Measures once, checks the payloads, and returns the figure on rank 0 at least. */
    double (*round)(struct trial *trial);
};

/* Ends with NULL. */
extern const struct mode *const modes[];

#endif
