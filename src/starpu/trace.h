/*
 * What StarPU's FxT traces and STARPU_MPI_COMM show: logical transfers, never the hops of a tree.
 * For the progress thread. All of it does nothing unless StarPU was built for it.
 */
#ifndef RAMIFY_STARPU_TRACE_H
#define RAMIFY_STARPU_TRACE_H

#include "starpu/request.h"

/* Collective over the initial communicator, while nothing is in transit. */
void trace_start(struct progress *progress, MPI_Comm comm);
void trace_stop(struct progress *progress);
bool trace_is_on(void);

/* A transfer starts. Then a send is sent to each recipient, on behalf of one of its requests, which
 * begins an arrow; a receive is posted. */
void trace_starting(const struct _starpu_mpi_req_backend *transfer);
void trace_sent(const struct _starpu_mpi_req_backend *transfer,
                const struct _starpu_mpi_req *request, int peer);
void trace_posted(const struct _starpu_mpi_req_backend *transfer);

/* Around its end, during which it is freed. A receive's arrow ends when it is finishing. */
void trace_finishing(const struct _starpu_mpi_req_backend *transfer);
void trace_finished(void);

#endif
