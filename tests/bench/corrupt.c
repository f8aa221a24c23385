/* Preloaded: a network that damages the last byte of each message of one size. It alters the
 * sender's buffer, which is the simplest way to reach the recipient's. */
#include <stddef.h>

#include <mpi.h>

enum {
    DAMAGED_SIZE = 5001
};

static void damage(const void *buffer, int count, MPI_Datatype type)
{
    int size;

    MPI_Type_size(type, &size);
    if ((size_t)size * (size_t)count == DAMAGED_SIZE)
        ((unsigned char *)buffer)[DAMAGED_SIZE - 1]++;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    damage(buf, count, datatype);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    damage(buf, count, datatype);
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    int result = PMPI_Bcast(buffer, count, datatype, root, comm), rank;

    MPI_Comm_rank(comm, &rank);
    if (rank != root)
        damage(buffer, count, datatype);
    return result;
}
