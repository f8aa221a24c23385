/*
 * What the program's MPI_Finalize() does to an endpoint that is still open: it closes it.
 *
 * Closing is collective and blocks, so all ranks must close their endpoints in one order. That of
 * their opening will not do, because threads may open several at once.
 */
#ifndef RAMIFY_ENDPOINT_FINALIZATION_H
#define RAMIFY_ENDPOINT_FINALIZATION_H

#include <mpi.h>

#include "util/completion.h"

struct finalization;

/* As soon after MPI's start as possible: the backend outlasts the destructors that are set later.
 */
void finalization_prepare(void);

/* Collective. `close` runs as MPI_Finalize() begins, on its thread, unless that has been cancelled,
 * and must lead to finalization_cancel(). */
struct finalization *finalization_expect(MPI_Comm comm, struct completion close);

/* The same for the backend, but local. `close` runs after the program's destructors and after every
 * context has closed. Of several, the oldest runs first. */
struct finalization *finalization_expect_last(struct completion close);

/* From any thread. Once MPI_Finalize() may have begun, only as a result of `close` or of
 * one of the program's destructors. */
void finalization_cancel(struct finalization *finalization);

#endif
