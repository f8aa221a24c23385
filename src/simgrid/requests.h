/*
 * MPI requests under SMPI, whose tests each sleep for 100 us or more. An actor waits for each
 * request instead, so a test takes no time, and a completion ends the rank actor's nap.
 *
 * All but the first two are as their namesakes in MPI, and all are for the rank actor.
 */
#ifndef RAMIFY_SIMGRID_REQUESTS_H
#define RAMIFY_SIMGRID_REQUESTS_H

#include <mpi.h>

/* The first is collective over the world. No request may be left at the second. */
void requests_start(void);
void requests_stop(void);

int requests_make_private(MPI_Comm comm, MPI_Info info, MPI_Comm *duplicate);
int requests_send(const void *bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request *request);
int requests_receive(void *bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                     MPI_Request *request);
int requests_barrier(MPI_Comm comm, MPI_Request *request);
int requests_test(MPI_Request *request, int *is_complete, MPI_Status *status);
int requests_test_some(int count, MPI_Request requests[], int *completed, int indices[],
                       MPI_Status statuses[]);
int requests_wait(MPI_Request *request, MPI_Status *status);
int requests_cancel(MPI_Request *request);

#endif
