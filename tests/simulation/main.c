/* simulate [FIRST_SEED [COUNT]]: random programs on the real engine, over an unhelpful network. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "simulation/world.h"
#include "util/log.h"

enum {
    QUICK_COUNT = 1500,
    REPLAY_INTERVAL = 50,
};

static char verdict[80]; /* written ahead, for a signal handler to print */

static void print_verdict(int number)
{
    (void)number;
    _exit(write(STDOUT_FILENO, verdict, strlen(verdict)) < 0 ? 2 : EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    uint64_t first = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    uint64_t count = argc > 2 ? strtoull(argv[2], NULL, 10) : argc > 1 ? 1 : QUICK_COUNT;
    uint64_t declined = 0, adoptions = 0, most_ranks = 0;

    setenv("CMOCKA_TEST_ABORT", "1", 1);
    log_join_job(-1, abort);
    signal(SIGABRT, print_verdict);
    signal(SIGSEGV, print_verdict);
    printf("1..1\n");
    fflush(stdout);
    for (uint64_t seed = first; seed < first + count; seed++) {
        snprintf(verdict, sizeof(verdict), "\nnot ok 1 - seed %" PRIu64 "\n", seed);

        uint64_t digest = world_run(seed);

        for (int rank = 0; rank < world.script.ranks; rank++) {
            declined += world.ranks[rank].counters.declined;
            adoptions += world.ranks[rank].counters.adoptions;
        }
        if ((uint64_t)world.script.ranks > most_ranks)
            most_ranks = (uint64_t)world.script.ranks;
        if (seed % REPLAY_INTERVAL == 0)
            REQUIRE(world_run(seed) == digest);
    }
    printf("ok 1 - %" PRIu64 " seeds, on up to %" PRIu64 " ranks, with %" PRIu64
           " messages declined and %" PRIu64 " adoptions\n",
           count, most_ranks, declined, adoptions);
    return EXIT_SUCCESS;
}
