/* The GPU on which a program keeps its handles: that of StarPU's last CUDA worker. */
#ifndef RAMIFY_TESTS_GPU_CASE_H
#define RAMIFY_TESTS_GPU_CASE_H

#include "backend/case.h"
#include "device/bytes.h"

static int gpu_node, gpu_device;

static inline void find_gpu(void)
{
    int workers = (int)starpu_cuda_worker_get_count();

    EXPECT(workers > 0, "StarPU has no CUDA worker");

    int worker = starpu_worker_get_by_type(STARPU_CUDA_WORKER, workers - 1);

    gpu_node = (int)starpu_worker_get_memory_node((unsigned)worker);
    gpu_device = starpu_worker_get_devid(worker);
    OK(cudaSetDevice(gpu_device));
}

/* StarPU starts MPI, so that it can select a device first. */
static inline void start_on_gpu(void)
{
    OK(starpu_mpi_init_conf(NULL, NULL, 1, MPI_COMM_WORLD, NULL));
    OK(starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank));
    OK(starpu_mpi_comm_size(MPI_COMM_WORLD, &ranks));
    idle_hook = starpu_idle_hook_register(doze, NULL);
    find_gpu();
}

#endif
