/* How `ramify compare` tells the processes of a job which backend to run on. */
#ifndef RAMIFY_TOOLS_COMPARE_SIDE_H
#define RAMIFY_TOOLS_COMPARE_SIDE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Open MPI passes a variable with this prefix to every host, unasked. Other launchers pass all. */
#define SIDE_VARIABLE "OMPI_RAMIFY_COMPARE"

/* Under it, `ramify bench` prints these on standard error. A row goes on with its median, its unit
 * and its name. */
#define BENCH_TITLE_LABEL "[ramify bench title] "
#define BENCH_ROW_LABEL "[ramify bench row] "

enum side {
    SIDE_STOCK,
    SIDE_RAMIFY,
    SIDES,
};

static inline const char *side_name(enum side side)
{
    return side == SIDE_STOCK ? "stock" : "Ramify";
}

/* Whether this process belongs to a run of `ramify compare`, and to one on stock. */
static inline bool is_compared(void)
{
    return getenv(SIDE_VARIABLE) != NULL;
}

static inline bool is_compared_on_stock(void)
{
    const char *name = getenv(SIDE_VARIABLE);

    return name != NULL && strcmp(name, side_name(SIDE_STOCK)) == 0;
}

#endif
