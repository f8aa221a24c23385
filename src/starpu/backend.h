/* The running backend's endpoint, which lifecycle.c opens and closes. */
#ifndef RAMIFY_STARPU_BACKEND_H
#define RAMIFY_STARPU_BACKEND_H

#include <starpu.h>

#include "endpoint/endpoint.h"

/* Its progress thread is NULL unless the backend is running. */
extern struct endpoint backend;

/* The communicator that StarPU-MPI was started on. */
extern MPI_Comm backend_initial_comm;

/* End the job unless the calling thread may block in the named function. */
void backend_require_blocking_allowed(const char *function);

#endif
