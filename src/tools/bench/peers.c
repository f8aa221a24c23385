#include "tools/bench/peers.h"

#include <stdlib.h>

#include "tools/bench/payload.h"
#include "util/compare.h"
#include "util/memory.h"

int *line_up(int ranks, enum order order, uint64_t seed)
{
    int *line = allocate_zeroed((size_t)ranks, sizeof(*line));

    for (int i = 0; i < ranks; i++) {
        int place = i;

        if (order == ORDER_SHUFFLED)
            place = (int)(seed_mix(seed, (uint64_t)i) % ((uint64_t)i + 1));
        line[i] = line[place];
        line[place] = order == ORDER_REVERSED ? ranks - 1 - i : i;
    }
    return line;
}

int place_of(int rank, const int *line)
{
    int place = 0;

    while (line[place] != rank)
        place++;
    return place;
}

struct peers peers_of(int rank, const int *line, int ranks, enum pattern pattern)
{
    struct peers peers = { .group = line, .group_size = ranks, .most_targets = 1 };
    int place = place_of(rank, line);

    if (pattern == PATTERN_RING) {
        peers.source = line[(place + ranks - 1) % ranks];
        peers.targets = &line[(place + 1) % ranks];
        peers.target_count = 1;
        return peers;
    }
    if (pattern == PATTERN_PAIRS) { /* stars of two */
        peers.group = &line[place - place % 2];
        peers.group_size = 2;
    }
    peers.most_targets = peers.group_size - 1;
    peers.source = rank == peers.group[0] ? NOBODY : peers.group[0];
    peers.targets = &peers.group[1];
    peers.target_count = rank == peers.group[0] ? peers.most_targets : 0;
    return peers;
}

static int ascending(const void *first, const void *second)
{
    return COMPARE(*(const int *)first, *(const int *)second);
}

struct neighbourhood neighbourhood_of(int rank, const int *line, int ranks, int count,
                                      uint64_t seed)
{
    struct neighbourhood around = { allocate_zeroed((size_t)count, sizeof(int)),
                                    allocate_zeroed((size_t)count, sizeof(int)) };
    int *skips = line_up(ranks - 1, ORDER_SHUFFLED, seed), place = place_of(rank, line);

    for (int i = 0; i < count; i++) {
        int distance = i < ranks - 1 ? skips[i] + 1 : 0;

        around.targets[i] = line[(place + distance) % ranks];
        around.sources[i] = line[(place + ranks - distance) % ranks];
    }
    qsort(around.sources, (size_t)count, sizeof(int), ascending);
    free(skips);
    return around;
}

void neighbourhood_free(struct neighbourhood *neighbourhood)
{
    free(neighbourhood->targets);
    free(neighbourhood->sources);
}
