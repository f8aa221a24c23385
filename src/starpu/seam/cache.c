/*
 * StarPU's cache, kept within its tables. Each handle has one entry for each rank of the initial
 * communicator, but the cache walks as many as the handle's own communicator has. That is
 * MPI_COMM_WORLD unless the program says otherwise, even if it started on a part of the job.
 *
 * The tables' size is static there, so this file compiles the cache in the front end's place.
 */
#include <starpu_mpi_cache.h>
#include <starpu_mpi_private.h>

#include "util/log.h"

static int count_entries(MPI_Comm comm, int *count);

static _Noreturn void give_up(void)
{
    log_fatal("StarPU's cache cannot go on. It has room for as many ranks as MPI_COMM_WORLD or the "
              "initial communicator has: for a larger communicator, set STARPU_MPI_CACHE=0");
}

/* These assertions bound the ranks that index a table, and --enable-fast drops them. */
#undef STARPU_MPI_ASSERT_MSG
#define STARPU_MPI_ASSERT_MSG(holds, ...) ((holds) ? (void)0 : (log_error(__VA_ARGS__), give_up()))

#define starpu_mpi_comm_size count_entries
#include <starpu_mpi_cache.c> /* NOLINT(bugprone-suspicious-include) */
#undef starpu_mpi_comm_size

/* The cache asks once for the size of its tables, and later for how much of one to walk. */
static int count_entries(MPI_Comm comm, int *count)
{
    int size, initial_size, world_size;

    if (count != &_starpu_cache_comm_size) {
        starpu_mpi_comm_size(comm, &size);
        *count = size < _starpu_cache_comm_size ? size : _starpu_cache_comm_size;
        return 0;
    }
    starpu_mpi_comm_size(_starpu_cache_comm, &initial_size);
    starpu_mpi_comm_size(MPI_COMM_WORLD, &world_size);
    *count = initial_size > world_size ? initial_size : world_size;
    return 0;
}
