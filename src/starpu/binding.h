/* The progress thread's core. Both calls are local, and are made on that thread. */
#ifndef RAMIFY_STARPU_BINDING_H
#define RAMIFY_STARPU_BINDING_H

#include <stdbool.h>

#include <mpi.h>

/* Bind it as the stock backend binds its own. Returns whether that core is free of workers. */
bool binding_place_thread(void);

/* Say if it must share a core with a worker: once, and from the communicator's first rank alone. */
void binding_warn_of_sharing(MPI_Comm initial);

#endif
