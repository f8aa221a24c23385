#include "exchange/shared_memory.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Linux allows a process about 65,000, and malloc() fails once they are used up. */
enum {
    MOST_MAPPINGS = 8192
};

static atomic_uint mappings;

static bool map(int descriptor, size_t size, struct shared_memory *memory)
{
    void *bytes = ++mappings <= MOST_MAPPINGS
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;

    if (bytes == MAP_FAILED) {
        mappings--;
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
    if (!reserve(descriptor, size) || fstat(descriptor, &file) != 0 ||
        !map(descriptor, size, memory)) {
        close(descriptor);
        return false;
    }
    *key = (struct shared_key){ getpid(), descriptor, file.st_dev, file.st_ino, size };
    return true;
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
bool shared_memory_attach(const struct shared_key *key, struct shared_memory *memory)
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
        fstat(descriptor, &file) == 0 && fits(key, &file) && map(descriptor, key->size, memory);

    close(descriptor);
    return is_mapped;
}

void shared_memory_release(const struct shared_memory *memory)
{
    munmap(memory->bytes, memory->size);
    mappings--;
}
