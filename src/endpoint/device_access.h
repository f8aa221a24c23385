/* Device memory through a GPU-aware MPI alone, so that Ramify needs no GPU runtime of its own. */
#ifndef RAMIFY_ENDPOINT_DEVICE_ACCESS_H
#define RAMIFY_ENDPOINT_DEVICE_ACCESS_H

#include <mpi.h>

#include "engine/device.h"

enum device_path {
    DEVICE_UNUSED,
    DEVICE_THROUGH_HOST, /* the program has a device, but gives Ramify the host's copies */
    DEVICE_DIRECT,
};

struct device_access {
    enum device_path path;
    struct device device;
    MPI_Comm comm;
    int rank;
};

/* False only if the running MPI says that it cannot move any GPU's memory. Some cannot be asked. */
bool device_access_is_possible(void);

/* Copies borrow the communicator, which is private, and take a tag that no link does. `pinning`
 * supplies pin(), unpin() and their argument. */
void device_access_open(struct device_access *access, MPI_Comm comm, struct device pinning,
                        uint64_t early_limit);

#endif
