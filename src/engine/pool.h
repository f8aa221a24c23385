/* Staging memory. Large blocks are used again, since an RDMA network registers each new address. */
#ifndef RAMIFY_ENGINE_POOL_H
#define RAMIFY_ENGINE_POOL_H

#include <stddef.h>
#include <stdint.h>

#include "engine/device.h"

/* Empty when all but the limit is zero. */
struct pool {
    uint64_t idle_limit, idle_bytes;
    unsigned idle_count;
    struct block *idle;    /* the latest first */
    struct device *device; /* NULL until one is used */
};

/* The memory starts on a cache line. */
__attribute__((returns_nonnull)) void *pool_take(struct pool *pool, size_t size);
void pool_return(struct pool *pool, void *bytes);

void pool_use_device(struct pool *pool, struct device *device);

/* Before a copy between a block and the device. It stays pinned for as long as the pool has it. */
void pool_pin(struct pool *pool, void *bytes);

void pool_destroy(struct pool *pool);

#endif
