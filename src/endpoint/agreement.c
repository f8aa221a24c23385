#include "endpoint/agreement.h"

#include "engine/wire.h"
#include "link/mpi_check.h"
#include "util/log.h"

bool ranks_agree(MPI_Comm comm, int value, struct dissent *dissent)
{
    int rank;

    CHECK_MPI(MPI_Comm_rank(comm, &rank));

    int extremes[2][2] = { { value, rank }, { -value, rank } };

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_2INT, MPI_MINLOC, comm));
    *dissent = (struct dissent){ extremes[0][0], extremes[0][1], -extremes[1][0], extremes[1][1] };
    return dissent->lowest == dissent->highest;
}

void require_one_wire_version(MPI_Comm comm)
{
    struct dissent dissent;
    int rank;

    if (ranks_agree(comm, WIRE_VERSION, &dissent))
        return;
    CHECK_MPI(MPI_Comm_rank(comm, &rank));
    if (rank != 0)
        CHECK_MPI(MPI_Barrier(comm)); /* rank 0 never comes, but speaks for all */
    log_fatal("rank %d speaks wire protocol %d, but rank %d speaks %d: all ranks must run the same "
              "version of Ramify",
              dissent.lowest_rank, dissent.lowest, dissent.highest_rank, dissent.highest);
}
