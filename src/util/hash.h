/* uthash, failing as our allocations do. StarPU's private headers bring an older uthash under the
 * same guard, so no file may include both. */
#ifndef RAMIFY_UTIL_HASH_H
#define RAMIFY_UTIL_HASH_H

#ifdef UTHASH_H
#error "another uthash is already included"
#endif

#include <stdint.h>
#include <string.h>

#include "util/log.h"

/* Our keys are whole 64-bit words, which uthash's own function would read byte by byte. */
static inline unsigned hash_words(const void *key, size_t size)
{
    uint64_t hash = 0, word;

    for (size_t offset = 0; offset + sizeof(word) <= size; offset += sizeof(word)) {
        memcpy(&word, (const char *)key + offset, sizeof(word));
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return (unsigned)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_words(key, size))
#define uthash_fatal(message) log_fault("%s: cannot grow a hash table", message)

#include <uthash.h>

/* In a large table each step along a chain misses the cache, so grow before chains are long. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U

#endif
