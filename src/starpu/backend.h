/* The running backend's endpoint, which lifecycle.c opens and closes. */
#ifndef RAMIFY_STARPU_BACKEND_H
#define RAMIFY_STARPU_BACKEND_H

#include <starpu.h>

#include "endpoint/endpoint.h"

/* Both are NULL unless the backend is running. */
struct backend {
    struct progress *progress;
    struct endpoint *endpoint;
};

extern struct backend backend;

/* The communicator that StarPU-MPI was started on. */
extern MPI_Comm backend_initial_comm;

/* Whether it is running, and MPI_Finalize() has not closed it. */
bool backend_is_open(void);

/* End the job unless the calling thread may block in the named function. */
void backend_require_blocking_allowed(const char *function);

#endif
