/* Ending the job when MPI fails. */
#ifndef RAMIFY_LINK_MPI_CHECK_H
#define RAMIFY_LINK_MPI_CHECK_H

#include <mpi.h>

#define CHECK_MPI(call) mpi_check((call), #call)

void mpi_check(int code, const char *call);

/* Make log lines carry this process's world rank, and fatal ones abort the whole job. */
void mpi_adopt_log(void);

#endif
