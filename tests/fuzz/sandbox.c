#include "fuzz/sandbox.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <sanitizer/allocator_interface.h>

#include "util/log.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
void *__real_malloc(size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_reallocarray(void *memory, size_t count, size_t size);
void __wrap_free(void *memory);
_Noreturn void __wrap_log_fatal(const char *format, ...);
_Noreturn void __wrap_log_fault(const char *format, ...) __attribute__((alias("__wrap_log_fatal")));
void __wrap_log_warning(const char *format, ...);
void __wrap_log_note(const char *format, ...) __attribute__((alias("__wrap_log_warning")));

enum {
    MOST_BLOCKS = 4096
};

/* Blocks have no header, which would hide an underrun from the sanitizer. */
static void *blocks[MOST_BLOCKS];
static size_t block_count;
static _Thread_local bool is_inside;
static jmp_buf way_out;

void *__wrap_malloc(size_t size)
{
    if (!is_inside)
        return __real_malloc(size);
    if (size > SANDBOX_LARGEST_BLOCK || block_count == MOST_BLOCKS)
        return NULL;
    return blocks[block_count++] = __real_malloc(size);
}

void __wrap_free(void *memory)
{
    for (size_t i = block_count; is_inside && i-- > 0;)
        if (blocks[i] == memory) {
            blocks[i] = blocks[--block_count];
            break;
        }
    __real_free(memory);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : __wrap_malloc(size);

    return memory != NULL ? memset(memory, 0, size) : NULL;
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size)
{
    void *moved = __wrap_calloc(count, size);

    if (moved != NULL && memory != NULL) {
        size_t old_size = __sanitizer_get_allocated_size(memory);

        memcpy(moved, memory, old_size < count * size ? old_size : count * size);
        __wrap_free(memory);
    }
    return moved;
}

void __wrap_log_fatal(const char *format, ...)
{
    (void)format;
    longjmp(way_out, 1);
}

void __wrap_log_warning(const char *format, ...)
{
    (void)format;
}

void sandbox_run(void (*function)(void *argument), void *argument)
{
    is_inside = true;
    if (setjmp(way_out) == 0)
        function(argument);
    is_inside = false;
    while (block_count > 0)
        __real_free(blocks[--block_count]);
}
/* NOLINTEND(bugprone-reserved-identifier) */
