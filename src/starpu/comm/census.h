/*
 * Tells, at shutdown, a handshake or broadcast that is slow from one that was never sent. Ranks
 * cannot name a communicator to each other without one, so each pair compares counts instead. For
 * the progress thread, unless noted. Ranks are those of the initial communicator.
 */
#ifndef RAMIFY_STARPU_COMM_CENSUS_H
#define RAMIFY_STARPU_COMM_CENSUS_H

#include "endpoint/endpoint.h"

/* The counts of one run of StarPU-MPI; the calls below add to the latest. Each pass of the
 * endpoint's shutdown then waits, if something that this rank awaits is on its way. */
struct census *census_create(struct endpoint *endpoint);

/* From any thread, once the endpoint has closed. */
void census_destroy(struct census *census);

/* A message goes to the rank on a numbered communicator, or a receive from it is posted in the
 * engine. Each communicator counts once in a run, by a `mark` for that rank which starts as 0. */
void census_count_send(int rank, uint64_t *mark);
void census_count_receive(int rank, uint64_t *mark);

void census_begin_handshake(int rank);
void census_end_handshake(int rank);

/* Borrowed, like its members, from beginning to end. */
struct census_broadcast {
    const int *members;
    int size;
    struct census_broadcast *prev, *next;
};

void census_begin_broadcast(struct census_broadcast *broadcast);
void census_end_broadcast(struct census_broadcast *broadcast);

#endif
