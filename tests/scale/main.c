/* Prints the figures of doc/scale.md, and fails if one misses its target. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "link/mpi_check.h"
#include "scale/trials.h"
#include "util/log.h"
#include "util/quantity.h"

enum {
    SMALL_JOB = 64,
    FEW = 15,
};

/* As in fat-tree.xml, between two hosts of one switch. */
static const struct link_model platform = { 2e-6, 12.5e9 };

static const double most_link_times = 1.2;

/* Other routes make other records share a packet. */
static const double most_growth = 1.1;
static const double growth_of_a_doubling = 0.05;

enum cost {
    SMALL_BLOCKS,
    SMALL_BYTES,
    LARGE_BLOCKS,
    LARGE_BYTES,
    EXCHANGE_BLOCKS,
    EXCHANGE_BYTES,
    IDLE_BLOCKS,
    COSTS,
};

static const char *const cost_names[COSTS] = {
    "8 B to 15 ranks: blocks",  "8 B to 15 ranks: bytes",         "1 MiB to 15 ranks: blocks",
    "1 MiB to 15 ranks: bytes", "Sparse exchange: blocks a rank", "Sparse exchange: bytes a rank",
    "An idle poll: blocks",
};

/* The model is fixed, so that plans are the same in every job. */
static void measure_costs(int size, uint64_t costs[COSTS])
{
    struct node node;

    if (!node_open(&node, size, platform))
        return;
    trial_multicast(&node, 8, size - 1); /* the origin has now met every rank */

    /* Ranks keep spare packets, so the first time costs more, by what they did before. */
    trial_multicast(&node, 8, FEW);
    trial_multicast(&node, MIB, FEW);
    trial_exchange(&node); /* the first also lays out its routes */

    struct outcome small = trial_multicast(&node, 8, FEW);
    struct outcome large = trial_multicast(&node, MIB, FEW), exchange = trial_exchange(&node);

    costs[SMALL_BLOCKS] = small.cost.blocks;
    costs[SMALL_BYTES] = small.cost.bytes;
    costs[LARGE_BLOCKS] = large.cost.blocks;
    costs[LARGE_BYTES] = large.cost.bytes;
    costs[EXCHANGE_BLOCKS] = exchange.cost.blocks / (uint64_t)size;
    costs[EXCHANGE_BYTES] = exchange.cost.bytes / (uint64_t)size;
    costs[IDLE_BLOCKS] = exchange.idle_poll;
    node_close(&node);
}

/* An exchange finds its senders in a number of rounds that follows the logarithm of the size. */
static double growth_of(int cost, int size)
{
    bool is_exchange = cost == EXCHANGE_BLOCKS || cost == EXCHANGE_BYTES;

    return is_exchange ? most_growth + growth_of_a_doubling * log2((double)size / SMALL_JOB)
                       : most_growth;
}

static bool costs_stay_level(int rank, int size)
{
    uint64_t small[COSTS] = { 0 }, large[COSTS] = { 0 };
    bool level = true;

    measure_costs(SMALL_JOB, small);
    measure_costs(size, large);
    if (rank > 0)
        return true;
    printf("| Cost | In a job of %d | Of %d |\n|---|---|---|\n", SMALL_JOB, size);
    for (int i = 0; i < COSTS; i++) {
        bool holds = small[i] > 0 && (double)large[i] <= growth_of(i, size) * (double)small[i];

        printf("| %s | %" PRIu64 " | %" PRIu64 "%s |\n", cost_names[i], small[i], large[i],
               holds ? "" : ", missed");
        level &= holds;
    }
    printf("\n");
    return level;
}

static void print_time(const struct node *node, const char *traffic, struct outcome outcome)
{
    if (node->rank == 0)
        printf("| %s | %.0f |\n", traffic, outcome.seconds * 1e6);
}

/* With default options, so the link is measured at the start. */
static bool multicast_is_fast(int rank, int size)
{
    const size_t length = (size_t)16 * MIB;
    struct node node;

    node_open(&node, size, (struct link_model){ 0 });
    if (rank == 0)
        printf("| Traffic among %d ranks | Simulated microseconds |\n|---|---|\n", size);
    print_time(&node, "16 MiB to one", trial_multicast(&node, length, 1));
    print_time(&node, "8 B to all", trial_multicast(&node, 8, size - 1));
    print_time(&node, "64 KiB to all", trial_multicast(&node, (size_t)64 * KIB, size - 1));
    print_time(&node, "Sparse exchange", trial_exchange(&node));

    struct outcome outcome = trial_multicast(&node, length, size - 1);
    double link_times = outcome.seconds / ((double)length / platform.bandwidth);

    print_time(&node, "16 MiB to all", outcome);
    node_close(&node);
    if (rank > 0)
        return true;
    printf("\nThe last is %.2f link times; the target of %.1f is %s.\n", link_times,
           most_link_times, link_times <= most_link_times ? "met" : "missed");
    return link_times <= most_link_times;
}

int main(int argc, char **argv)
{
    int rank, size;

    CHECK_MPI(MPI_Init(&argc, &argv));
    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    CHECK_MPI(MPI_Comm_size(MPI_COMM_WORLD, &size));
    if (size < SMALL_JOB || size > MOST_RANKS)
        log_fatal("the simulation needs %d to %d ranks, not %d", SMALL_JOB, MOST_RANKS, size);
    if (rank == 0)
        setlinebuf(stdout);

    bool level = costs_stay_level(rank, size), fast = multicast_is_fast(rank, size);

    CHECK_MPI(MPI_Finalize());
    return level && fast ? EXIT_SUCCESS : EXIT_FAILURE;
}
