/* Memory that is taken piece by piece, and given back all at once. */
#ifndef RAMIFY_EXCHANGE_ARENA_H
#define RAMIFY_EXCHANGE_ARENA_H

#include <stdalign.h>
#include <stddef.h>

/* Empty when zeroed. */
struct arena {
    struct arena_block *blocks;
    unsigned char *next;
    size_t room, block_size;
};

static inline size_t arena_round_up(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

/* An empty arena that begins with these bytes of the caller's, which are aligned for any type. */
static inline struct arena arena_over(void *bytes, size_t size)
{
    return (struct arena){ .next = bytes, .room = size };
}

/* Aligned for any type, and not initialised. The first fails like allocate(), and the second like
 * malloc(). The size is not 0. */
__attribute__((returns_nonnull)) void *arena_take(struct arena *arena, size_t size);
void *arena_try(struct arena *arena, size_t size);

/* Have the next pieces, of this size in all, come from one block if there is room for it. */
void arena_reserve(struct arena *arena, size_t size);

void arena_clear(struct arena *arena);

#endif
