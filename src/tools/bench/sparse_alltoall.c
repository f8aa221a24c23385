/* What programs do without a sparse exchange: an all-to-all of counts, then the transfers. */
#include <stdlib.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "tools/bench/sparse.h"
#include "util/memory.h"

enum {
    TAG = 1
};

static void run(struct sparse *sparse)
{
    int *sent = allocate_zeroed(2 * (size_t)job.ranks, sizeof(int)), *received = sent + job.ranks;
    MPI_Request *requests = allocate_zeroed(2 * (size_t)sparse->neighbours, sizeof(MPI_Request));
    int count = 0;

    for (int i = 0; i < sparse->neighbours; i++)
        sent[sparse->targets[i]] = (int)sparse->size;
    CHECK_MPI(MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD));
    for (int rank = 0; rank < job.ranks; rank++)
        if (received[rank] > 0)
            CHECK_MPI(MPI_Irecv(sparse_allocate_arrival(sparse, rank, (size_t)received[rank]),
                                received[rank], MPI_BYTE, rank, TAG, MPI_COMM_WORLD,
                                &requests[count++]));
    for (int i = 0; i < sparse->neighbours; i++)
        CHECK_MPI(MPI_Isend(sparse->outgoing + (size_t)i * sparse->size, (int)sparse->size,
                            MPI_BYTE, sparse->targets[i], TAG, MPI_COMM_WORLD, &requests[count++]));
    for (int i = 0; i < count; i++) /* GCC takes MPICH's MPI_STATUSES_IGNORE for an empty array */
        CHECK_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    free(requests);
    free(sent);
}

const struct sparse_method alltoall_method = { .run = run, .release = sparse_free_arrivals };
