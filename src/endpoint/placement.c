#include "endpoint/placement.h"

#include <stdlib.h>

#include <hwloc.h>

#include "link/mpi_check.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/platform.h"

enum {
    NO_CORE = -1
};

int *placement_hosts(MPI_Comm comm)
{
    MPI_Comm host;
    int lowest, size;

    CHECK_MPI(MPI_Comm_rank(comm, &lowest));
    CHECK_MPI(MPI_Comm_size(comm, &size));
    CHECK_MPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    CHECK_MPI(MPI_Bcast(&lowest, 1, MPI_INT, 0, host));
    CHECK_MPI(MPI_Comm_free(&host));

    int *hosts = allocate_zeroed((size_t)size, sizeof(*hosts));

    CHECK_MPI(MPI_Allgather(&lowest, 1, MPI_INT, hosts, 1, MPI_INT, comm));
    return hosts;
}

/* The operating system's number for the one processing unit that the thread may run on. */
static int bound_core(void)
{
    int core = NO_CORE;
#if PLATFORM_RANK_IS_PROCESS
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    hwloc_topology_t topology;

    if (binding == NULL || hwloc_topology_init(&topology) != 0)
        log_fatal("out of memory: cannot start hwloc");
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    if (hwloc_topology_load(topology) == 0 &&
        hwloc_get_cpubind(topology, binding, HWLOC_CPUBIND_THREAD) == 0 &&
        hwloc_bitmap_weight(binding) == 1)
        core = hwloc_bitmap_first(binding);
    hwloc_topology_destroy(topology);
    hwloc_bitmap_free(binding);
#endif
    return core;
}

bool placement_has_own_core(MPI_Comm comm, bool reserved)
{
    int core = reserved ? bound_core() : NO_CORE, neighbours, rivals = 0;
    MPI_Comm host;

    CHECK_MPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    CHECK_MPI(MPI_Comm_size(host, &neighbours));

    int *cores = allocate_zeroed((size_t)neighbours, sizeof(*cores));

    CHECK_MPI(MPI_Allgather(&core, 1, MPI_INT, cores, 1, MPI_INT, host));
    CHECK_MPI(MPI_Comm_free(&host));
    for (int i = 0; i < neighbours; i++)
        rivals += cores[i] == core || cores[i] == NO_CORE;
    free(cores);
    return core != NO_CORE && rivals == 1;
}
