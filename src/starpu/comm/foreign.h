/*
 * Communicators with members outside the initial one. Those members share no private communicator
 * with us, so each such communicator gets an engine over itself, without trees. The engine lasts as
 * long as the communicator: its peers shut StarPU-MPI down and restart it without telling us.
 * Other communicators get one too after a late start, for the ranks that send before it has ended.
 */
#ifndef RAMIFY_STARPU_COMM_FOREIGN_H
#define RAMIFY_STARPU_COMM_FOREIGN_H

#include <mpi.h>

#include "engine/engine.h"

struct foreign {
    struct engine *engine;
    struct foreign *prev, *next;
};

/* On the progress thread. */
void foreign_start(void);
struct foreign *foreign_create(MPI_Comm comm);

/* On whichever thread frees the communicator. */
void foreign_destroy(struct foreign *foreign);

#endif
