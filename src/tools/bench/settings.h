/* The command line of `ramify bench`. */
#ifndef RAMIFY_TOOLS_BENCH_SETTINGS_H
#define RAMIFY_TOOLS_BENCH_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/bench/peers.h"
#include "tools/bench/sizes.h"

enum layer_choice {
    LAYER_STARPU,
    LAYER_STOCK,
    LAYER_ENGINE
};

enum flag {
    FLAG_LAYER,
    FLAG_PATTERN,
    FLAG_NEIGHBOURS,
    FLAG_ORDER,
    FLAG_SIZES,
    FLAG_MULTIPLIER,
    FLAG_INCREMENT,
    FLAG_COUNT,
    FLAG_TIME,
    FLAG_READY,
    FLAG_SPIN,
    FLAG_SEED,
    FLAG_WARMUP,
    FLAG_REPEAT,
    FLAG_CSV,
    FLAG_PLOT,
    FLAG_HELP,
    FLAGS
};

#define FLAG(name) (1u << FLAG_##name)

enum {
    MAX_VARIANTS = 32,
    PROBLEM_SIZE = 512
};

struct settings {
    const struct mode *mode;
    int variants[MAX_VARIANTS]; /* to measure, as indices into the mode's */
    int variant_count;
    unsigned given; /* FLAG() of each that was on the command line */
    enum layer_choice layer;
    enum pattern pattern;
    enum order order;
    struct sizes sizes; /* a single 0 for a mode without sizes */
    double multiplier, time;
    uint64_t increment;
    int neighbours; /* valid after settings_suit_ranks() */
    int count, seed, warmup, repeat;
    const char *plot;
    bool is_compared; /* by `ramify compare`, which then chooses the layer */
    char problem[PROBLEM_SIZE];
};

/* Indexed by their enumerations, and ending with NULL. */
extern const char *const layer_names[], *const pattern_names[], *const order_names[];

/* On failure, these say why in `problem`. After --help, nothing else is valid. */
bool settings_read(int argc, char *argv[], struct settings *settings);
bool settings_suit_ranks(struct settings *settings, int ranks);

#endif
