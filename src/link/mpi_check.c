#include "link/mpi_check.h"

#include <stdlib.h>
#include <string.h>

#include "util/log.h"

void mpi_check(int code, const char *call)
{
    if (code == MPI_SUCCESS)
        return;

    char cause[MPI_MAX_ERROR_STRING] = "unknown error";
    int length;

    MPI_Error_string(code, cause, &length);
    log_fault("%.*s failed: %s", (int)strcspn(call, "("), call, cause);
}

static void abort_job(void)
{
    int finalized = 1;

    MPI_Finalized(&finalized);
    if (!finalized)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void mpi_adopt_log(void)
{
    int rank;

    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    log_join_job(rank, abort_job);
}
