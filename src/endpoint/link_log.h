/* The lines that RAMIFY_LINK_STATS prints, and `ramify heatmap` reads. doc/running.md has the
 * format. */
#ifndef RAMIFY_ENDPOINT_LINK_LOG_H
#define RAMIFY_ENDPOINT_LINK_LOG_H

#include <mpi.h>

#include "engine/tally.h"

/* Collective, and blocking. `links` goes by rank. Rank 0 prints the lines of all, so that no
 * launcher has any to mix. */
void link_log_print(MPI_Comm comm, const struct tally_link links[]);

#endif
