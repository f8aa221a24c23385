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
    if (finalized)
        return;
    log_await_reader(); /* on an abort, MPICH's launcher drops what it has not yet read */
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void mpi_adopt_log(void)
{
    int rank;

    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    log_join_job(rank, abort_job);
}

bool mpi_is_running(void)
{
    int initialized, finalized;

    CHECK_MPI(MPI_Initialized(&initialized));
    CHECK_MPI(MPI_Finalized(&finalized));
    return initialized && !finalized;
}

ramify_status mpi_check_communicator(const char *function, MPI_Comm comm)
{
    int inter;

    if (!mpi_is_running())
        return REFUSE("%s: MPI is not running", function);
    mpi_adopt_log();
    if (comm == MPI_COMM_NULL)
        return REFUSE("%s: the communicator is MPI_COMM_NULL", function);
    CHECK_MPI(MPI_Comm_test_inter(comm, &inter));
    return inter ? REFUSE("%s: the communicator is an intercommunicator", function) : RAMIFY_OK;
}
