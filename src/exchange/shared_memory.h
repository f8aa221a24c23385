/* Memory that processes of one host share. It has no name in any file system, so even a job that is
 * killed leaves nothing behind. The system may refuse any of this, and callers then use MPI. */
#ifndef RAMIFY_EXCHANGE_SHARED_MEMORY_H
#define RAMIFY_EXCHANGE_SHARED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a process may have mapped at a time. */
enum {
    SHARED_MEMORY_LIMIT = 64 << 20
};

struct shared_memory {
    unsigned char *bytes;
    size_t size;
};

/* What another process needs in order to attach. */
struct shared_key {
    int32_t process, descriptor;
    uint64_t device, inode, size;
};

/* Zeroed, and aligned to a page. The key works until it is revoked, which it must be. */
bool shared_memory_create(size_t size, struct shared_memory *memory, struct shared_key *key);
void shared_memory_revoke(const struct shared_key *key);

/* To whole pages. */
size_t shared_memory_round_up(size_t size);

/* To a part of the memory, which begins at a page. */
bool shared_memory_attach(const struct shared_key *key, size_t offset, size_t size,
                          struct shared_memory *memory);

/* The memory lasts until all who have it have released it. */
void shared_memory_release(const struct shared_memory *memory);

#endif
