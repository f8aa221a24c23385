/* The backend's life. StarPU runs one at a time, and may start it again after a shutdown. */
#ifndef RAMIFY_STARPU_BACKEND_H
#define RAMIFY_STARPU_BACKEND_H

#include <starpu.h>

#include "endpoint/endpoint.h"

struct _starpu_mpi_argc_argv;

/* Its progress thread is NULL unless the backend is running. */
extern struct endpoint backend;

/* The communicator that StarPU-MPI was started on. */
extern MPI_Comm backend_initial_comm;

/* End the job unless the calling thread may block in the named function. */
void backend_require_blocking_allowed(const char *function);

/* These fill StarPU's table. */
int backend_start(struct _starpu_mpi_argc_argv *arguments);
void backend_stop(void **unused);
void backend_configure(struct starpu_conf *conf);
int backend_reserve_core(void);
void backend_register_comm(MPI_Comm comm);

#endif
