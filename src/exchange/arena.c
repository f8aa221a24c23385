#include "exchange/arena.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/log.h"

enum {
    FIRST_BLOCK = 1000, /* C libraries keep blocks of up to 1 KiB at hand for each thread */
    LARGEST_BLOCK = 1 << 20,
    GROWTH = 4,
};

struct arena_block {
    struct arena_block *next;
    alignas(max_align_t) unsigned char bytes[];
};

static unsigned char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = malloc(sizeof(*block) + size);

    if (block == NULL)
        return NULL;
    LL_PREPEND(arena->blocks, block);
    return block->bytes;
}

void *arena_try(struct arena *arena, size_t size)
{
    size = arena_round_up(size);
    if (size > arena->room) {
        size_t block_size = arena->block_size == 0              ? FIRST_BLOCK
                            : arena->block_size < LARGEST_BLOCK ? GROWTH * arena->block_size
                                                                : arena->block_size;

        if (size > block_size)
            return add_block(arena, size);

        unsigned char *bytes = add_block(arena, block_size);

        if (bytes == NULL)
            return NULL;
        arena->next = bytes;
        arena->room = arena->block_size = block_size;
    }
    arena->next += size;
    arena->room -= size;
    return arena->next - size;
}

void arena_reserve(struct arena *arena, size_t size)
{
    unsigned char *bytes = size > arena->room ? add_block(arena, size) : NULL;

    if (bytes != NULL) {
        arena->next = bytes;
        arena->room = size;
    }
}

void *arena_take(struct arena *arena, size_t size)
{
    void *bytes = arena_try(arena, size);

    if (bytes == NULL)
        log_fault("out of memory: cannot allocate %zu bytes for an exchange", size);
    return bytes;
}

void arena_clear(struct arena *arena)
{
    struct arena_block *block, *next;

    LL_FOREACH_SAFE (arena->blocks, block, next)
        free(block);
}
