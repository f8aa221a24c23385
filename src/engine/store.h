/* Private copies of a message's chunks, for a rank that relays it or has not asked for it yet.
 * Each copy is freed by its last reader. */
#ifndef RAMIFY_ENGINE_STORE_H
#define RAMIFY_ENGINE_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct store;

/* The caller holds the one reference. */
struct store *store_create(uint64_t chunk_count);
struct store *store_ref(struct store *store);
void store_unref(struct store *store);

/* Make room for a chunk, to be released once by this rank and once for each of its forwards. */
void *store_reserve(struct store *store, uint64_t index, size_t length, uint32_t forwards);

/* Does nothing to a chunk that was never reserved. */
void store_mark_landed(struct store *store, uint64_t index);

/* NULL unless the chunk has landed here, and has not been freed. */
const void *store_chunk(const struct store *store, uint64_t index);

void store_release(struct store *store, uint64_t index);

/* Returns whether that forward was the last. */
bool store_release_forward(struct store *store, uint64_t index);

#endif
