#include "tools/heatmap/traffic.h"

#include "util/memory.h"

struct traffic *traffic_create(int ranks)
{
    struct traffic *traffic =
        allocate_zeroed(1, sizeof(*traffic) + (size_t)ranks * sizeof(*traffic->sent));

    traffic->ranks = ranks;
    traffic->ranks_a_cell = (ranks + MOST_CELLS - 1) / MOST_CELLS;
    traffic->cells = (ranks + traffic->ranks_a_cell - 1) / traffic->ranks_a_cell;
    traffic->cells += ranks == 1; /* gnuplot draws no image of one cell */
    return traffic;
}

void traffic_add(struct traffic *traffic, int from, int to, const uint64_t bytes[VIEWS])
{
    int width = traffic->ranks_a_cell;

    for (int view = 0; view < VIEWS; view++) {
        uint64_t sent = traffic->sent[from][view] += bytes[view];

        traffic->bytes[view][from / width][to / width] += bytes[view];
        if (sent > traffic->most_sent[view])
            traffic->most_sent[view] = sent;
    }
}
