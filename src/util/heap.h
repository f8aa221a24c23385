/* A priority queue of pointers. */
#ifndef RAMIFY_UTIL_HEAP_H
#define RAMIFY_UTIL_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Empty when all but `precedes` is zero. An item's rank must not change while it is inside. */
struct heap {
    bool (*precedes)(const void *first, const void *second);
    void **items;
    size_t count, capacity;
};

void heap_push(struct heap *heap, void *item);

/* The item that precedes all others, or NULL. */
void *heap_peek(const struct heap *heap);

/* Remove and return that item. */
void *heap_pop(struct heap *heap);

void heap_destroy(struct heap *heap);

#endif
