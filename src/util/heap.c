#include "util/heap.h"

#include <stdlib.h>

#include "util/memory.h"

void heap_push(struct heap *heap, void *item)
{
    size_t hole = heap->count++;

    if (heap->count > heap->capacity) {
        heap->capacity = 2 * heap->count;
        heap->items = reallocate(heap->items, heap->capacity, sizeof(void *));
    }
    for (; hole > 0 && heap->precedes(item, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = item;
}

void *heap_peek(const struct heap *heap)
{
    return heap->count > 0 ? heap->items[0] : NULL;
}

void *heap_pop(struct heap *heap)
{
    if (heap->count == 0)
        return NULL;

    void *first = heap->items[0], *last = heap->items[--heap->count];
    size_t hole = 0;

    for (size_t child = 1; child < heap->count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < heap->count && heap->precedes(heap->items[child + 1], heap->items[child]))
            child++;
        if (!heap->precedes(heap->items[child], last))
            break;
        heap->items[hole] = heap->items[child];
    }
    heap->items[hole] = last;
    return first;
}

void heap_destroy(struct heap *heap)
{
    free(heap->items);
}
