/* The modes of bench/versus-petsc: `ramify bench exchange` with PETSc's methods as further
 * variants. */
#include <string.h>

#include "message_count.h"
#include "petsc_methods.h"
#include "tools/bench/mode.h"

/* PETSc's are named for their method and their algorithm. */
static const char *const variants[] = {
    "unknown",
    "known",
    "alltoall",
    "fixed-ibarrier",
    "fixed-allreduce",
    "fixed-redscatter",
    "sizes-ibarrier",
    "sizes-allreduce",
    "sizes-redscatter",
    "callbacks-ibarrier",
    "callbacks-allreduce",
    "callbacks-redscatter",
    NULL,
};

static const struct sparse_method *const methods[] = {
    &unknown_senders_method, &known_senders_method,   &alltoall_method,
    &petsc_fixed_method,     &petsc_fixed_method,     &petsc_fixed_method,
    &petsc_sizes_method,     &petsc_sizes_method,     &petsc_sizes_method,
    &petsc_callbacks_method, &petsc_callbacks_method, &petsc_callbacks_method,
};

static void configure(int variant)
{
    const char *dash = strchr(variants[variant], '-');

    sparse_start(methods[variant]);
    if (dash != NULL)
        petsc_choose_algorithm(dash + 1);
}

static void conclude(int variant)
{
    sparse_stop(methods[variant]);
}

static double time_round(struct trial *trial)
{
    return sparse_round(trial, methods[trial->variant], &sparse_stopwatch);
}

static double count_mean(struct trial *trial)
{
    return sparse_round(trial, methods[trial->variant], &mean_message_count);
}

static double count_largest(struct trial *trial)
{
    return sparse_round(trial, methods[trial->variant], &largest_message_count);
}

#define MODE(mode_name, figure, figure_unit, function)                                         \
    &(const struct mode)                                                                       \
    {                                                                                          \
        .name = (mode_name), .measure = (figure), .unit = (figure_unit), .variants = variants, \
        .flags = SPARSE_FLAGS, .count_help = "exchanges back to back", .min_ranks = 1,         \
        .sizes = "64,64K", .repeat = 5, .configure = configure, .conclude = conclude,          \
        .round = (function)                                                                    \
    }

const struct mode *const modes[] = {
    MODE("exchange", "time for a sparse exchange", UNIT_SECONDS, time_round),
    MODE("messages", "messages that a rank sends for an exchange", UNIT_MESSAGES, count_mean),
    MODE("busiest", "messages that the busiest rank sends for an exchange", UNIT_MESSAGES,
         count_largest),
    NULL,
};
