/* Every rank sends to a few others, which may not know that it will. */
#include "tools/bench/mode.h"
#include "tools/bench/sparse.h"

static const char *const variants[] = { "unknown", "known", "alltoall", NULL };
static const struct sparse_method *const methods[] = { &unknown_senders_method,
                                                       &known_senders_method, &alltoall_method };

static void configure(int variant)
{
    sparse_start(methods[variant]);
}

static void conclude(int variant)
{
    sparse_stop(methods[variant]);
}

static double run_round(struct trial *trial)
{
    return sparse_round(trial, methods[trial->variant], &sparse_stopwatch);
}

const struct mode exchange_mode = {
    .name = "exchange",
    .measure = "time for a sparse exchange, by the size of each message",
    .variants = variants,
    .flags = SPARSE_FLAGS,
    .count_help = "exchanges back to back",
    .min_ranks = 1,
    .sizes = "64:256K",
    .repeat = 5,
    .configure = configure,
    .conclude = conclude,
    .round = run_round,
};
