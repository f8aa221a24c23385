#include "engine/pool.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/memory.h"

enum {
    ALIGNMENT = 64,
    SMALLEST_KEPT = 4 << 10, /* MPI copies what is smaller, and malloc() is quick with it */
    MOST_IDLE = 64,          /* which bounds the search */
    WASTE_DIVISOR = 8,       /* a block may be larger than needed by this share */
};

/* Lies just before the bytes. */
struct block {
    struct block *prev, *next;
    void *allocation;
    size_t size;
};

static void unlist(struct pool *pool, struct block *block)
{
    DL_DELETE(pool->idle, block);
    pool->idle_bytes -= block->size;
    pool->idle_count--;
}

static struct block *take_idle(struct pool *pool, size_t size)
{
    struct block *block;

    DL_FOREACH (pool->idle, block)
        if (block->size >= size && block->size - size <= size / WASTE_DIVISOR) {
            unlist(pool, block);
            break;
        }
    return block;
}

void *pool_take(struct pool *pool, size_t size)
{
    struct block *block = size >= SMALLEST_KEPT ? take_idle(pool, size) : NULL;

    if (block == NULL) {
        char *allocation = allocate(sizeof(*block) + ALIGNMENT + size);
        size_t padding = -((uintptr_t)allocation + sizeof(*block)) % ALIGNMENT;

        block = (void *)(allocation + padding);
        *block = (struct block){ .allocation = allocation, .size = size };
    }
    return block + 1;
}

static void make_room(struct pool *pool, size_t size)
{
    struct block *oldest = pool->idle != NULL ? pool->idle->prev : NULL;

    while (oldest != NULL &&
           (pool->idle_count == MOST_IDLE || pool->idle_bytes + size > pool->idle_limit)) {
        struct block *newer = oldest != pool->idle ? oldest->prev : NULL;

        unlist(pool, oldest);
        free(oldest->allocation);
        oldest = newer;
    }
}

void pool_return(struct pool *pool, void *bytes)
{
    struct block *block = (struct block *)bytes - 1;

    if (block->size < SMALLEST_KEPT || block->size > pool->idle_limit) {
        free(block->allocation);
        return;
    }
    make_room(pool, block->size);
    DL_PREPEND(pool->idle, block);
    pool->idle_bytes += block->size;
    pool->idle_count++;
}

void pool_destroy(struct pool *pool)
{
    struct block *block, *next;

    DL_FOREACH_SAFE (pool->idle, block, next)
        free(block->allocation);
}
