#include "exchange/shared_memory.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* In whole pages, which also keeps the mappings far below the 65,000 that Linux allows. */
static atomic_size_t mapped_bytes;

size_t shared_memory_round_up(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    return (size + page - 1) / page * page;
}

static bool map(int descriptor, size_t offset, size_t size, struct shared_memory *memory)
{
    size = shared_memory_round_up(size);

    void *bytes =
        atomic_fetch_add(&mapped_bytes, size) + size <= SHARED_MEMORY_LIMIT
            ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset)
            : MAP_FAILED;

    if (bytes == MAP_FAILED) {
        mapped_bytes -= size;
        return false;
    }
    *memory = (struct shared_memory){ bytes, size };
    return true;
}

/* Both a file over the limit and a page that cannot be had later would raise a signal. */
static bool reserve(int descriptor, size_t size)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur &&
           posix_fallocate(descriptor, 0, (off_t)size) == 0;
}

bool shared_memory_create(size_t size, struct shared_memory *memory, struct shared_key *key)
{
    int descriptor = memfd_create("ramify", MFD_CLOEXEC);
    struct stat file;

    if (descriptor < 0)
        return false;
    if (map(descriptor, 0, size, memory)) {
        if (reserve(descriptor, size) && fstat(descriptor, &file) == 0) {
            *key = (struct shared_key){ getpid(), descriptor, file.st_dev, file.st_ino, size };
            return true;
        }
        shared_memory_release(memory);
    }
    close(descriptor);
    return false;
}

void shared_memory_revoke(const struct shared_key *key)
{
    close(key->descriptor);
}

static bool fits(const struct shared_key *key, const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_dev == key->device && file->st_ino == key->inode &&
           (uint64_t)file->st_size == key->size;
}

/* In another container the number is another process's, whose file must not even be opened. */
bool shared_memory_attach(const struct shared_key *key, size_t offset, size_t size,
                          struct shared_memory *memory)
{
    char path[sizeof("/proc/-2147483648/fd/-2147483648")];
    struct stat file;

    snprintf(path, sizeof(path), "/proc/%d/fd/%d", (int)key->process, (int)key->descriptor);
    if (stat(path, &file) != 0 || !fits(key, &file))
        return false;

    int descriptor = open(path, O_RDWR | O_CLOEXEC);

    if (descriptor < 0)
        return false;

    bool is_mapped =
        fstat(descriptor, &file) == 0 && fits(key, &file) && map(descriptor, offset, size, memory);

    close(descriptor);
    return is_mapped;
}

void shared_memory_release(const struct shared_memory *memory)
{
    munmap(memory->bytes, memory->size);
    mapped_bytes -= memory->size;
}
