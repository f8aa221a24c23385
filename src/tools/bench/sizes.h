/* The sizes of a sweep: pure functions. */
#ifndef RAMIFY_TOOLS_BENCH_SIZES_H
#define RAMIFY_TOOLS_BENCH_SIZES_H

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_SIZES = 4096,
    MAX_BYTES = 1 << 30 /* MPI counts in int */
};

struct sizes {
    size_t bytes[MAX_SIZES];
    int count;
};

/*
 * Expand a list such as "8,1K:4M". In a range, each size is the one before times the multiplier,
 * plus the increment, and at least a byte more. Returns NULL, or what is wrong with the list.
 */
const char *sizes_expand(const char *list, double multiplier, uint64_t increment,
                         struct sizes *sizes);

#endif
