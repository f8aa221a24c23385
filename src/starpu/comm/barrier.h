/* starpu_mpi_barrier(), during which relaying goes on. Both return 0. */
#ifndef RAMIFY_STARPU_COMM_BARRIER_H
#define RAMIFY_STARPU_COMM_BARRIER_H

#include <mpi.h>

/* It awaits no request: programs post receives across it. */
int barrier_plain(MPI_Comm comm);

/* It completes the tasks and the messages sent before it, with their callbacks. It awaits no
 * unmatched receive, whose sender may be waiting for the barrier. */
int barrier_completing(MPI_Comm comm);

#endif
