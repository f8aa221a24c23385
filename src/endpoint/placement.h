/* Where the ranks run, and whether the progress thread has a core to itself. */
#ifndef RAMIFY_ENDPOINT_PLACEMENT_H
#define RAMIFY_ENDPOINT_PLACEMENT_H

#include <stdbool.h>

#include <mpi.h>

/* Collective. For each rank, the lowest rank on its host. Release with free(). */
int *placement_hosts(MPI_Comm comm);

/*
 * Collective, on the progress threads. `reserved` says that this process keeps its other threads
 * off the caller's core; the rest is to see that the binding took, and that no other rank of the
 * host chose the same core.
 */
bool placement_has_own_core(MPI_Comm comm, bool reserved);

#endif
