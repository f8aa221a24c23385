#ifndef RAMIFY_TESTS_TRANSFER_H
#define RAMIFY_TESTS_TRANSFER_H

#include "backend/case.h"

/* From rank 0 of the communicator to its other ranks. */
static inline void transfer_on(MPI_Comm comm)
{
    struct buffer data = buffer_new(LARGE);
    int self, size;

    OK(starpu_mpi_comm_rank(comm, &self));
    OK(starpu_mpi_comm_size(comm, &size));
    starpu_mpi_data_register_comm(data.handle, TAG, 0, comm);
    if (self == 0)
        buffer_fill(data, 1);
    for (int to = 1; self == 0 && to < size; to++)
        OK(starpu_mpi_send(data.handle, to, TAG, comm));
    if (self != 0)
        OK(starpu_mpi_recv(data.handle, 0, TAG, comm, MPI_STATUS_IGNORE));
    buffer_verify(data, 1);
    buffer_free(data);
}

#endif
