#include "util/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "util/log.h"

static void *checked(void *memory, size_t count, size_t size)
{
    if (memory == NULL)
        log_fault("out of memory: cannot allocate %zu x %zu bytes", count, size);
    return memory;
}

static size_t at_least_one(size_t number)
{
    return number > 0 ? number : 1;
}

void *allocate(size_t size)
{
    return checked(malloc(at_least_one(size)), 1, size);
}

void *allocate_zeroed(size_t count, size_t size)
{
    return checked(calloc(at_least_one(count), at_least_one(size)), count, size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, at_least_one(count), at_least_one(size)), count, size);
}

bool memory_is_available(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return memory != MAP_FAILED && munmap(memory, size) == 0;
}
