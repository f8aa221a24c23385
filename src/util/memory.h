/* Allocation that ends the job on failure: a rank that drops a message strands its subtree. */
#ifndef RAMIFY_UTIL_MEMORY_H
#define RAMIFY_UTIL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* None returns NULL, even for zero bytes. Release with free(). */
__attribute__((returns_nonnull)) void *allocate(size_t size);
__attribute__((returns_nonnull)) void *allocate_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);

/* Whether the system would give this process that many more bytes now. */
bool memory_is_available(size_t size);

#endif
