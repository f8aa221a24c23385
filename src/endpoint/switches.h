/* Which leaf switch each rank is under. */
#ifndef RAMIFY_ENDPOINT_SWITCHES_H
#define RAMIFY_ENDPOINT_SWITCHES_H

#include <stdbool.h>

#include <mpi.h>

#include "util/fabric.h"

enum {
    SWITCH_NAME_SIZE = 64
};

/* What a rank knows of itself. The names are cut short, but Slurm's are shorter. */
struct switch_names {
    char leaf[SWITCH_NAME_SIZE]; /* empty if it is unknown */
    char host[SWITCH_NAME_SIZE];
    bool is_left_out; /* of the option */
};

/* Local. `option` is RAMIFY_SWITCHES as options_read() leaves it. This reads the environment, so
 * the program must not be running beside it. */
struct switch_names switches_look_up(const char *option);

/*
 * Collective. `hosts` is as placement_hosts() returns it. A host whose switch is unknown has one to
 * itself.
 *
 * Returns NULL unless there are several switches. The share of the uplinks is only assumed.
 * Release with free().
 */
struct fabric *switches_survey(MPI_Comm comm, const int hosts[], const struct switch_names *names);

#endif
