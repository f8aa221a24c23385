#include "tools/bench/peers.h"

#include "tools/bench/payload.h"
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

struct peers peers_of(int rank, const int *line, int ranks, enum pattern pattern)
{
    struct peers peers = { .group = line, .group_size = ranks, .most_targets = 1 };
    int place = 0;

    while (line[place] != rank)
        place++;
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
