#include "simulation/meter.h"

#include <malloc.h>
#include <string.h>

struct meter meter;

static bool is_quarantining;
static void *quarantined; /* each block starts with the address of the next */

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *real_reallocarray(void *memory, size_t count, size_t size) __asm__("__real_reallocarray");
void real_free(void *memory) __asm__("__real_free");

void *metered_malloc(size_t size) __asm__("__wrap_malloc");
void *metered_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *metered_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void *metered_reallocarray(void *memory, size_t count, size_t size) __asm__("__wrap_reallocarray");
void metered_free(void *memory) __asm__("__wrap_free");
void metered_warning(const char *format, ...) __asm__("__wrap_log_warning");

static void *counted(void *memory)
{
    meter.allocations++;
    meter.live_bytes += malloc_usable_size(memory);
    if (meter.live_bytes > meter.peak_bytes)
        meter.peak_bytes = meter.live_bytes;
    return memory;
}

void *metered_malloc(size_t size)
{
    return counted(real_malloc(size));
}

void *metered_calloc(size_t count, size_t size)
{
    return counted(real_calloc(count, size));
}

void *metered_realloc(void *memory, size_t size)
{
    meter.live_bytes -= malloc_usable_size(memory);
    return counted(real_realloc(memory, size));
}

void *metered_reallocarray(void *memory, size_t count, size_t size)
{
    meter.live_bytes -= malloc_usable_size(memory);
    return counted(real_reallocarray(memory, count, size));
}

void metered_free(void *memory)
{
    size_t size = malloc_usable_size(memory);

    meter.live_bytes -= size;
    if (!is_quarantining || size < sizeof(quarantined)) {
        real_free(memory);
        return;
    }
    memset(memory, 0xdd, size);
    *(void **)memory = quarantined;
    quarantined = memory;
}

void meter_quarantine(bool is_on)
{
#ifdef __SANITIZE_ADDRESS__
    is_on = false;
#endif
    is_quarantining = is_on;
    for (void *block; (block = quarantined) != NULL; real_free(block))
        quarantined = *(void **)block;
}

void metered_warning(const char *format, ...)
{
    (void)format;
    meter.warnings++;
}
