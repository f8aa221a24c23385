/*
 * Open MPI's MPI_Finalize() skips the older attributes of MPI_COMM_SELF once a destructor has
 * failed, and then goes on as if none had.
 */
#ifndef RAMIFY_LINK_OPEN_MPI_FINALIZE_H
#define RAMIFY_LINK_OPEN_MPI_FINALIZE_H

/* Once in a process. `function` then runs in their place. Does nothing on other MPIs. */
void open_mpi_after_failed_destructor(void (*function)(void));

#endif
