/*
 * What the program's MPI_Finalize() does to an endpoint that is still open: it closes it.
 *
 * Closing is collective and blocks, so all ranks must close their endpoints in one order. That of
 * their opening will not do, because threads may open several at once.
 */
#ifndef RAMIFY_ENDPOINT_FINALIZATION_H
#define RAMIFY_ENDPOINT_FINALIZATION_H

#include <mpi.h>

#include "progress/progress.h"

struct finalization;

/* Both on the progress thread; the first is collective. `close` runs as MPI_Finalize() begins,
 * unless that has been cancelled, and must lead to finalization_cancel(). */
struct finalization *finalization_expect(MPI_Comm comm, struct progress *progress,
                                         struct completion close);
void finalization_cancel(struct finalization *finalization);

#endif
