#include "scale/meter.h"

#include <assert.h>
#include <stddef.h>

#include <simgrid/actor.h>

enum {
    MOST_ACTORS = 1 << 16
};

struct meter *meter_own(void)
{
    static struct meter meters[MOST_ACTORS];
    aid_t actor = sg_actor_self_get_pid();

    assert(actor < MOST_ACTORS);
    return &meters[actor];
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler and the linker choose these names */
void __sanitizer_cov_trace_pc(void);
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__real_reallocarray(void *memory, size_t count, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void *__wrap_reallocarray(void *memory, size_t count, size_t size);

void __sanitizer_cov_trace_pc(void)
{
    meter_own()->blocks++;
}

void *__wrap_malloc(size_t size)
{
    meter_own()->bytes += size;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    meter_own()->bytes += count * size;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    meter_own()->bytes += size;
    return __real_realloc(memory, size);
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size)
{
    meter_own()->bytes += count * size;
    return __real_reallocarray(memory, count, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */
