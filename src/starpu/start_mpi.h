/* The backend's part in starting MPI, whether the program or StarPU-MPI does that. */
#ifndef RAMIFY_STARPU_START_MPI_H
#define RAMIFY_STARPU_START_MPI_H

struct _starpu_mpi_argc_argv;

/* In the front end's place, which then leaves MPI alone. */
void start_mpi(struct _starpu_mpi_argc_argv *arguments);

#endif
