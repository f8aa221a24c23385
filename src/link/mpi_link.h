/* The link over an MPI communicator. */
#ifndef RAMIFY_LINK_MPI_LINK_H
#define RAMIFY_LINK_MPI_LINK_H

#include <mpi.h>

#include "link/link.h"

/*
 * The link borrows the communicator and uses two tags, from first_tag on. It posts no standing
 * receive, so it takes nothing from the communicator while it is not polled. Over an
 * intercommunicator, its peers are the remote group.
 */
struct link *mpi_link_create(MPI_Comm comm, int first_tag);

#endif
