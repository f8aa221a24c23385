/* Who sends to whom: pure functions. */
#ifndef RAMIFY_TOOLS_BENCH_PEERS_H
#define RAMIFY_TOOLS_BENCH_PEERS_H

#include <stdint.h>

enum pattern {
    PATTERN_PAIRS,
    PATTERN_RING,
    PATTERN_STAR
};

enum order {
    ORDER_FORWARD,
    ORDER_REVERSED,
    ORDER_SHUFFLED
};

enum {
    NOBODY = -1
};

/* One rank's part in a pattern. Its pointers lead into the line-up. */
struct peers {
    int source; /* or NOBODY */
    const int *targets;
    int target_count;
    const int *group; /* the ranks that are connected to this one, itself included */
    int group_size;
    int most_targets; /* that any rank has */
};

/* All ranks in this order. Release with free(). */
int *line_up(int ranks, enum order order, uint64_t seed);

int place_of(int rank, const int *line);

/* For at least two ranks; for pairs, an even number. */
struct peers peers_of(int rank, const int *line, int ranks, enum pattern pattern);

/* Every rank sends the same seeded distances along the line-up, so it has as many sources. */
struct neighbourhood {
    int *targets;
    int *sources; /* in ascending order */
};

/* `count` is at most `ranks`, and only then is a rank its own neighbour. */
struct neighbourhood neighbourhood_of(int rank, const int *line, int ranks, int count,
                                      uint64_t seed);
void neighbourhood_free(struct neighbourhood *neighbourhood);

#endif
