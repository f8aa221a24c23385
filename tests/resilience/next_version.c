/* Preloaded into one rank, whose first reduction then announces the next wire protocol. */
#include <stdbool.h>

#include <mpi.h>

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    static bool has_lied;

    if (!has_lied && op == MPI_MINLOC) {
        int(*extremes)[2] = recvbuf;

        extremes[0][0]++;
        extremes[1][0]--;
        has_lied = true;
    }
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
