#include "engine/pool.h"

#include <stdlib.h>
#include <unistd.h>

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
    size_t pinnable_size; /* 0 unless its bytes have pages of their own */
    bool is_pinned;
};

static bool can_be_kept(const struct pool *pool, size_t size)
{
    return size >= SMALLEST_KEPT && size <= pool->idle_limit;
}

/* To pin a block that is used only once would take longer than it saves. */
static struct block *create(const struct pool *pool, size_t size)
{
    bool is_pinnable = pool->device != NULL && pool->device->pin != NULL && can_be_kept(pool, size);
    size_t alignment = is_pinnable ? (size_t)sysconf(_SC_PAGESIZE) : ALIGNMENT;
    size_t room = is_pinnable ? size + (-size & (alignment - 1)) : size;
    char *allocation = allocate(sizeof(struct block) + alignment + room);
    size_t padding = -((uintptr_t)allocation + sizeof(struct block)) & (alignment - 1);
    struct block *block = (void *)(allocation + padding);

    *block = (struct block){ .allocation = allocation,
                             .size = size,
                             .pinnable_size = is_pinnable ? room : 0 };
    return block;
}

static void destroy(const struct pool *pool, struct block *block)
{
    if (block->is_pinned)
        pool->device->unpin(block + 1, pool->device->argument);
    free(block->allocation);
}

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

    if (block == NULL)
        block = create(pool, size);
    return block + 1;
}

static void make_room(struct pool *pool, size_t size)
{
    struct block *oldest = pool->idle != NULL ? pool->idle->prev : NULL;

    while (oldest != NULL &&
           (pool->idle_count == MOST_IDLE || pool->idle_bytes + size > pool->idle_limit)) {
        struct block *newer = oldest != pool->idle ? oldest->prev : NULL;

        unlist(pool, oldest);
        destroy(pool, oldest);
        oldest = newer;
    }
}

void pool_return(struct pool *pool, void *bytes)
{
    struct block *block = (struct block *)bytes - 1;

    if (!can_be_kept(pool, block->size)) {
        destroy(pool, block);
        return;
    }
    make_room(pool, block->size);
    DL_PREPEND(pool->idle, block);
    pool->idle_bytes += block->size;
    pool->idle_count++;
}

/* The blocks that are idle now could never be pinned. */
void pool_use_device(struct pool *pool, struct device *device)
{
    pool_destroy(pool);
    *pool = (struct pool){ .idle_limit = pool->idle_limit, .device = device };
    if (device->pin != NULL && device->pinned_idle_limit > pool->idle_limit)
        pool->idle_limit = device->pinned_idle_limit;
}

void pool_pin(struct pool *pool, void *bytes)
{
    struct block *block = (struct block *)bytes - 1;

    if (block->pinnable_size > 0 && !block->is_pinned)
        block->is_pinned = pool->device->pin(bytes, block->pinnable_size, pool->device->argument);
}

void pool_destroy(struct pool *pool)
{
    struct block *block, *next;

    DL_FOREACH_SAFE (pool->idle, block, next)
        destroy(pool, block);
}
