/* The rest of CUDA's runtime that StarPU's driver calls, for the stand-in. All work is done at
 * once.
 */
#include <stdlib.h>
#include <string.h>

#include <cuda_runtime_api.h>

#include "device/stand_in.h"

static const size_t device_size = (size_t)1 << 30;

#define DOES_NOTHING(name, parameters) \
    cudaError_t name parameters        \
    {                                  \
        return cudaSuccess;            \
    }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
DOES_NOTHING(cudaDeviceEnablePeerAccess, (int peer, unsigned flags))
DOES_NOTHING(cudaDeviceReset, (void))
DOES_NOTHING(cudaEventDestroy, (cudaEvent_t event))
DOES_NOTHING(cudaEventQuery, (cudaEvent_t event))
DOES_NOTHING(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream))
DOES_NOTHING(cudaEventSynchronize, (cudaEvent_t event))
DOES_NOTHING(cudaGetLastError, (void))
DOES_NOTHING(cudaStreamDestroy, (cudaStream_t stream))
DOES_NOTHING(cudaStreamQuery, (cudaStream_t stream))
DOES_NOTHING(cudaStreamSynchronize, (cudaStream_t stream))
/* NOLINTEND(misc-unused-parameters) */
#pragma GCC diagnostic pop

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    (void)flags;
    *event = (cudaEvent_t)&device_size;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    (void)flags;
    *stream = (cudaStream_t)&device_size;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = STAND_IN_DEVICES;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    *properties = (struct cudaDeviceProp){ .name = "stand-in",
                                           .totalGlobalMem = device_size,
                                           .concurrentKernels = 1,
                                           .pciBusID = device };
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    *can = device != peer;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    *available = *total = device_size;
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **address, size_t size, unsigned flags)
{
    (void)flags;
    *address = malloc(size);
    return *address != NULL ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *address)
{
    free(address);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *address, int value, size_t size)
{
    memset(stand_in_reach(address), value, size);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)stream;
    return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    (void)to_device, (void)from_device;
    return cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    (void)stream;
    return cudaMemcpyPeer(to, to_device, from, from_device, size);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_stride, const void *from, size_t from_stride,
                         size_t run, size_t count, enum cudaMemcpyKind kind)
{
    for (size_t i = 0; i < count; i++)
        cudaMemcpy((char *)to + i * to_stride, (const char *)from + i * from_stride, run, kind);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_stride, const void *from, size_t from_stride,
                              size_t run, size_t count, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    (void)stream;
    return cudaMemcpy2D(to, to_stride, from, from_stride, run, count, kind);
}
