/* Guards around the front end's bags of cooperative sends, which it frees too early in places. */
#ifndef RAMIFY_STARPU_SEAM_BAG_H
#define RAMIFY_STARPU_SEAM_BAG_H

#include "starpu/seam/seam.h"

/* Wait out the threads that may still use the request or its bag. Call it before every release. */
void bag_prepare_to_leave(struct _starpu_mpi_req *request);

/* The linker's --wrap sends the front end's calls to the first, and ours to the original. */
void __wrap__starpu_mpi_coop_send(starpu_data_handle_t handle, struct _starpu_mpi_req *request,
                                  enum starpu_data_access_mode mode, int sequential_consistency);
void __real__starpu_mpi_coop_send(starpu_data_handle_t handle, struct _starpu_mpi_req *request,
                                  enum starpu_data_access_mode mode, int sequential_consistency);

#endif
