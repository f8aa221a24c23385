/* The backend's life. StarPU runs one at a time, and may start it again after a shutdown. */
#ifndef RAMIFY_STARPU_LIFECYCLE_H
#define RAMIFY_STARPU_LIFECYCLE_H

#include <mpi.h>
#include <starpu.h>

struct _starpu_mpi_argc_argv;

/* These fill StarPU's table. */
int lifecycle_start(struct _starpu_mpi_argc_argv *arguments);
void lifecycle_stop(void **unused);
void lifecycle_configure(struct starpu_conf *conf);
int lifecycle_reserve_core(void);
void lifecycle_register_comm(MPI_Comm comm);

#endif
