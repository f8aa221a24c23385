/* The backend's start in a StarPU that is built for SimGrid. */
#ifndef RAMIFY_STARPU_SIMULATED_H
#define RAMIFY_STARPU_SIMULATED_H

struct _starpu_mpi_argc_argv;

/* In place of main(), once MPI has started. It runs the program, and returns its exit status. */
int simulated_run_program(struct _starpu_mpi_argc_argv *arguments);

/* When the program initialises StarPU-MPI. */
void simulated_start(void);

#endif
