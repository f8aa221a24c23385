/* What must be equal on all ranks. */
#ifndef RAMIFY_ENDPOINT_AGREEMENT_H
#define RAMIFY_ENDPOINT_AGREEMENT_H

#include <stdbool.h>

#include <mpi.h>

struct dissent {
    int lowest, lowest_rank, highest, highest_rank;
};

/* Collective. Returns whether all ranks have the same value, which must not be negative. */
bool ranks_agree(MPI_Comm comm, int value, struct dissent *dissent);

/* Collective, and the first such call in every version: ends the job if the protocols differ. */
void require_one_wire_version(MPI_Comm comm);

#endif
