#include "starpu/gpu/gpu.h"

#include <starpu.h>

void gpu_before_mpi(void)
{
}

void gpu_start(struct endpoint *endpoint)
{
    int gpus =
        starpu_worker_get_count_by_type(STARPU_CUDA_WORKER) + (int)starpu_opencl_worker_get_count();

#ifdef STARPU_USE_HIP
    gpus += (int)starpu_hip_worker_get_count();
#endif
    if (gpus > 0)
        endpoint->access.path = DEVICE_THROUGH_HOST;
}

void gpu_select_node(unsigned node)
{
    (void)node;
}
