#ifndef RAMIFY_TOOLS_LAUNCH_MPI_KIND_H
#define RAMIFY_TOOLS_LAUNCH_MPI_KIND_H

#include <mpi.h>

#include "util/elf.h"

static inline bool is_mpi(const struct elf_object *object)
{
    return elf_defines(object, "PMPI_Get_version") && elf_defines(object, "MPI_Init");
}

/* Another kind has other types. The backend refuses it, if the program gets that far. */
static inline bool is_our_kind(const struct elf_object *mpi)
{
#ifdef OPEN_MPI
    return elf_defines(mpi, "ompi_mpi_comm_world");
#else
    return !elf_defines(mpi, "ompi_mpi_comm_world");
#endif
}

#endif
