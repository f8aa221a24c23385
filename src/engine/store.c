#include "engine/store.h"

#include <stdalign.h>
#include <stdlib.h>

#include "util/memory.h"

struct copy {
    uint32_t forwards;
    bool landed, released;
    alignas(uint64_t) unsigned char bytes[];
};

struct store {
    unsigned references;
    uint64_t chunk_count;
    struct copy **copies;
};

struct store *store_create(uint64_t chunk_count)
{
    struct store *store = allocate(sizeof(*store));

    *store = (struct store){ .references = 1,
                             .chunk_count = chunk_count,
                             .copies = allocate_zeroed(chunk_count, sizeof(struct copy *)) };
    return store;
}

struct store *store_ref(struct store *store)
{
    store->references++;
    return store;
}

void store_unref(struct store *store)
{
    if (--store->references > 0)
        return;
    for (uint64_t index = 0; index < store->chunk_count; index++)
        free(store->copies[index]);
    free(store->copies);
    free(store);
}

void *store_reserve(struct store *store, uint64_t index, size_t length, uint32_t forwards)
{
    struct copy *copy = allocate(sizeof(*copy) + length);

    *copy = (struct copy){ .forwards = forwards };
    store->copies[index] = copy;
    return copy->bytes;
}

void store_mark_landed(struct store *store, uint64_t index)
{
    if (store->copies[index] != NULL)
        store->copies[index]->landed = true;
}

const void *store_chunk(const struct store *store, uint64_t index)
{
    const struct copy *copy = store->copies[index];

    return copy != NULL && copy->landed ? copy->bytes : NULL;
}

static void free_if_unused(struct store *store, uint64_t index)
{
    if (!store->copies[index]->released || store->copies[index]->forwards > 0)
        return;
    free(store->copies[index]);
    store->copies[index] = NULL;
}

void store_release(struct store *store, uint64_t index)
{
    store->copies[index]->released = true;
    free_if_unused(store, index);
}

bool store_release_forward(struct store *store, uint64_t index)
{
    bool was_last = --store->copies[index]->forwards == 0;

    free_if_unused(store, index);
    return was_last;
}
