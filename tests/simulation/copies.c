/* Charges copies of payload to their rank. The linker sends them here: see local.mk. */
#include "support/network.h"

enum {
    SHORTEST_PAYLOAD = 1024 /* what is shorter is taken for a record */
};

void *real_memcpy(void *target, const void *source, size_t length) __asm__("__real_memcpy");

void *charged_memcpy(void *target, const void *source, size_t length) __asm__("__wrap_memcpy");
void *charged_mempcpy(void *target, const void *source, size_t length) __asm__("__wrap_mempcpy");

void *charged_memcpy(void *target, const void *source, size_t length)
{
    if (length >= SHORTEST_PAYLOAD)
        network_note_copy(length);
    return real_memcpy(target, source, length);
}

void *charged_mempcpy(void *target, const void *source, size_t length)
{
    return (char *)charged_memcpy(target, source, length) + length;
}
