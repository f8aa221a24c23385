/* Preloaded, it makes each rank print how many sends it handed to MPI. */
#include <stdatomic.h>
#include <stdio.h>

#include <mpi.h>

static atomic_long sends;

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buffer, count, type, to, tag, comm);
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    sends++;
    return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

int MPI_Issend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    sends++;
    return PMPI_Issend(buffer, count, type, to, tag, comm, request);
}

int MPI_Finalize(void)
{
    printf("sends: %ld\n", (long)sends);
    fflush(stdout);
    return PMPI_Finalize();
}
