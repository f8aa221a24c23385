/* The few calls of CUDA's runtime that the tests make, for a machine without its headers. */
#ifndef RAMIFY_TESTS_RUNTIME_H
#define RAMIFY_TESTS_RUNTIME_H

#include <stddef.h>

#ifndef CUDART_VERSION
enum {
    cudaMemcpyDefault = 4,
    cudaHostRegisterPortable = 1,
};

int cudaSetDevice(int device);
int cudaGetDevice(int *device);
int cudaDeviceSynchronize(void);
int cudaMalloc(void **address, size_t size);
int cudaFree(void *address);
int cudaMemcpy(void *to, const void *from, size_t size, int kind);
int cudaHostRegister(void *address, size_t size, unsigned flags);
int cudaHostUnregister(void *address);
#endif

#endif
