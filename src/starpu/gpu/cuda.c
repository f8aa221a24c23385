/* Which device each thread has selected, and the pinning of the pool. */
#include "starpu/gpu/gpu.h"

#include "starpu/seam/seam.h"

#include "util/log.h"

static int first_device;
static bool drives_device_0;

/* A thread that never selected a device is said to have device 0, but has no context for MPI. */
static _Thread_local bool has_context;
static _Thread_local int selected_before;

/* The progress thread may still be running when the process exits. */
static void check(cudaError_t error, const char *call)
{
    if (error != cudaSuccess && error != cudaErrorCudartUnloading)
        log_fatal("%s failed: %s", call, cudaGetErrorString(error));
}

static int device_of_worker(int number)
{
    return starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, number));
}

/* It is not remembered, since StarPU and callbacks select devices too. */
static int selected_device(void)
{
    int device = 0;

    check(cudaGetDevice(&device), "cudaGetDevice");
    return device;
}

static void select_device(int device)
{
    if (!has_context || device != selected_device())
        check(cudaSetDevice(device), "cudaSetDevice");
    has_context = true;
}

static void enter_step(void *unused)
{
    (void)unused;
    selected_before = selected_device();
    select_device(first_device);
}

/* A thread that helps is a worker or the program's, and keeps its own device. But to go back to a
 * device 0 that was only the default would make a context there, on another rank's GPU. */
static void leave_step(void *unused)
{
    (void)unused;
    if (selected_before != 0 || drives_device_0)
        select_device(selected_before);
}

void gpu_select_node(unsigned node)
{
    select_device(starpu_memory_node_get_devid(node));
}

static bool pin(void *bytes, size_t size, void *unused)
{
    (void)unused;
    if (cudaHostRegister(bytes, size, cudaHostRegisterPortable) == cudaSuccess)
        return true;
    cudaGetLastError(); /* or the program would take it for its own */
    return false;
}

static void unpin(void *bytes, void *unused)
{
    (void)unused;
    check(cudaHostUnregister(bytes), "cudaHostUnregister");
}

void gpu_before_mpi(void)
{
    if (starpu_getenv_number("STARPU_MPI_GPUDIRECT") != 0 && starpu_cuda_worker_get_count() > 0)
        check(cudaSetDevice(device_of_worker(0)), "cudaSetDevice");
}

void gpu_start(struct endpoint *endpoint)
{
    int workers = (int)starpu_cuda_worker_get_count();

    if (workers == 0)
        return;
    if (!_starpu_mpi_has_cuda) {
        endpoint->access.path = DEVICE_THROUGH_HOST;
        return;
    }
    first_device = device_of_worker(0);
    drives_device_0 = false;
    for (int number = 0; number < workers; number++)
        drives_device_0 |= device_of_worker(number) == 0;
    progress_guard(endpoint->progress, (struct step_guard){ enter_step, leave_step, NULL });
    endpoint_use_device(endpoint, starpu_getenv_number("STARPU_DISABLE_PINNING") > 0
                                      ? (struct device){ 0 }
                                      : (struct device){ .pin = pin, .unpin = unpin });
}
