/* Patterns in device memory, for programs that run on the stand-in and on a GPU alike. */
#ifndef RAMIFY_TESTS_DEVICE_BYTES_H
#define RAMIFY_TESTS_DEVICE_BYTES_H

#include "device/runtime.h"
#include "device/stand_in.h"
#include "support/expect.h"

static atomic_size_t own_copied_bytes;

static inline bool is_on_stand_in(void)
{
    return &stand_in_counts != NULL;
}

/* Between host and device, by anything but the test itself. Always 0 on a GPU. */
static inline size_t copied_by_others(void)
{
    return is_on_stand_in() ? stand_in_counts.copied_bytes - own_copied_bytes : 0;
}

/* On the selected device. */
static inline void *device_allocate(size_t size)
{
    void *address;

    OK(cudaMalloc(&address, size > 0 ? size : 1));
    return address;
}

/* Either way. A copy from memory that is not pinned may return before it has arrived. */
static inline void copy_across(void *to, const void *from, size_t size)
{
    OK(cudaMemcpy(to, from, size, cudaMemcpyDefault));
    OK(cudaDeviceSynchronize());
    own_copied_bytes += size;
}

static inline void device_fill(void *address, size_t size, int value)
{
    unsigned char *bytes = allocate(size);

    fill(bytes, size, value);
    copy_across(address, bytes, size);
    free(bytes);
}

static inline void device_verify(const void *address, size_t size, int value)
{
    unsigned char *bytes = allocate(size);

    copy_across(bytes, address, size);
    verify(bytes, size, value);
    free(bytes);
}

#endif
