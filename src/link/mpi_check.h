/* Checking that MPI can be used, and ending the job when it fails. */
#ifndef RAMIFY_LINK_MPI_CHECK_H
#define RAMIFY_LINK_MPI_CHECK_H

#include <stdbool.h>

#include <mpi.h>

#include <ramify/status.h>

#define CHECK_MPI(call) mpi_check((call), #call)

void mpi_check(int code, const char *call);

/* Make log lines carry this process's world rank, and fatal ones abort the whole job. */
void mpi_adopt_log(void);

bool mpi_is_running(void);

/* Refuse, in the name of `function`, what is no usable intracommunicator. It adopts the log. */
ramify_status mpi_check_communicator(const char *function, MPI_Comm comm);

#endif
