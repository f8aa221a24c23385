/* The link over an MPI communicator, which it borrows. */
#ifndef RAMIFY_LINK_MPI_LINK_H
#define RAMIFY_LINK_MPI_LINK_H

#include <mpi.h>

#include "link/link.h"

/* For a communicator that carries no other messages. The link keeps receives posted on it. */
struct link *mpi_link_create(MPI_Comm comm);

/*
 * This link uses only two tags, from first_tag on, and keeps no receive posted, so it takes nothing
 * from the communicator while it is not polled. Over an intercommunicator, its peers are the remote
 * group. If first_tag is 0, the communicator must be private, and the link has direct tags too.
 */
struct link *mpi_link_create_shared(MPI_Comm comm, int first_tag);

/* The same on a communicator of the program's, with tags this far below MPI_TAG_UB. */
struct link *mpi_link_create_borrowed(MPI_Comm comm, int first_tag_from_top);

/* Copy between any kinds of memory that MPI can reach, by a send to `rank`, which is this one. The
 * communicator may carry a link whose tags start at 0, and no other messages. */
void mpi_link_copy(MPI_Comm comm, int rank, struct span to, struct span from);

#endif
