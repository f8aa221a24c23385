/* One variant at one size: what its rounds are given, and the buffers that they reuse. */
#ifndef RAMIFY_TOOLS_BENCH_TRIAL_H
#define RAMIFY_TOOLS_BENCH_TRIAL_H

#include "tools/bench/layer.h"
#include "tools/bench/settings.h"

struct trial {
    const struct settings *settings;
    const struct layer *layer; /* started, if the mode takes --layer */
    const int *line;           /* all ranks, in the chosen order */
    struct peers peers;        /* if the mode takes --pattern */
    int variant;
    size_t size;
    int rounds;    /* begun with the present buffers */
    uint64_t seed; /* new for each round, and equal on all ranks */
    struct batch *batches, *next_batch;
};

/* Attached buffers, which are the trial's. Each round must ask for the same, in the same order. */
struct buffer *trial_buffers(struct trial *trial, size_t count, size_t size);

/* --count if given; otherwise a total, shared out so that more ranks do not take longer. */
int trial_count(const struct trial *trial, int total, int shares);

void trial_begin_round(struct trial *trial);
void trial_release_buffers(struct trial *trial);

#endif
