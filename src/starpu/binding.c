#include "starpu/binding.h"

#include "starpu/seam/seam.h"

#include <sched.h>

#include "link/mpi_check.h"
#include "util/log.h"

static bool worker_is_on(int processor)
{
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
        if (starpu_worker_get_bindid((int)worker) == processor)
            return true;
    return false;
}

/* StarPU binds through hwloc, and takes a worker's core when no other is left. */
bool binding_place_thread(void)
{
    int was_silent = _starpu_silent;

    if (_starpu_mpi_thread_cpuid < 0)
        _starpu_mpi_thread_cpuid = (int)starpu_get_next_bindid(STARPU_THREAD_ACTIVE, NULL, 0);
    if (_starpu_mpi_nobind)
        return false;
    if (!worker_is_on(_starpu_mpi_thread_cpuid))
        return starpu_bind_thread_on(_starpu_mpi_thread_cpuid, STARPU_THREAD_ACTIVE, "MPI") == 0;
    _starpu_silent = 1; /* it would print three lines on every rank */
    starpu_bind_thread_on(_starpu_mpi_thread_cpuid, STARPU_THREAD_ACTIVE, "MPI");
    _starpu_silent = was_silent;
    return false;
}

/* STARPU_WORKERS_NOBIND makes StarPU bind no thread at all. */
static bool shares_core(void)
{
    cpu_set_t allowed;

    if (!_starpu_mpi_nobind && starpu_get_env_number("STARPU_WORKERS_NOBIND") <= 0)
        return worker_is_on(_starpu_mpi_thread_cpuid);
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 &&
           starpu_worker_get_count() >= (unsigned)CPU_COUNT(&allowed);
}

/* Where a job starts StarPU-MPI on many small parts, only the first parts speak. */
static bool speaks_for_job(MPI_Comm initial)
{
    int rank, size, world_rank;

    CHECK_MPI(MPI_Comm_rank(initial, &rank));
    CHECK_MPI(MPI_Comm_size(initial, &size));
    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &world_rank));
    return rank == 0 && world_rank <= size;
}

void binding_warn_of_sharing(MPI_Comm initial)
{
    static bool has_warned;

    if (has_warned || !shares_core() || !speaks_for_job(initial))
        return;
    has_warned = true;
    log_warning("the progress thread shares a core with one of StarPU's workers, which delays "
                "messages: give each rank at least two cores, and set STARPU_RESERVE_NCPU=1 to "
                "keep one free of workers%s",
                starpu_get_env_number("STARPU_MPI_THREAD_CPUID") >= 0 ||
                        starpu_get_env_number("STARPU_MPI_THREAD_COREID") >= 0
                    ? "; STARPU_MPI_THREAD_CPUID or STARPU_MPI_THREAD_COREID must name that one"
                    : "");
}
