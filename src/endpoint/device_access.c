#include "endpoint/device_access.h"

#include <dlfcn.h>

#include "link/mpi_check.h"
#include "link/mpi_link.h"
#include "util/memory.h"

enum {
    MOST_PINNED_IDLE = 256 << 20, /* and no more than a quarter of the early limit */
};

bool device_access_is_possible(void)
{
    static const char *const queries[] = { "MPIX_Query_cuda_support", "MPIX_Query_rocm_support",
                                           "MPIX_Query_hip_support", "MPIX_Query_ze_support" };
    bool has_answered = false;

    for (size_t i = 0; i < sizeof(queries) / sizeof(*queries); i++) {
        int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, queries[i]);

        if (query != NULL && query())
            return true;
        has_answered |= query != NULL;
    }
    return !has_answered;
}

static void copy(struct device *device, struct span to, struct span from)
{
    const struct device_access *access = CONTAINER_OF(device, struct device_access, device);

    mpi_link_copy(access->comm, access->rank, to, from);
}

void device_access_open(struct device_access *access, MPI_Comm comm, struct device pinning,
                        uint64_t early_limit)
{
    *access = (struct device_access){ .path = DEVICE_DIRECT, .device = pinning, .comm = comm };
    access->device.copy = copy;
    access->device.pinned_idle_limit =
        early_limit > 0 && early_limit / 4 < MOST_PINNED_IDLE ? early_limit / 4 : MOST_PINNED_IDLE;
    CHECK_MPI(MPI_Comm_rank(comm, &access->rank));
}
