/* The built-in ways to merge an element. Integers wrap around. */
#include <stdint.h>
#include <string.h>

#include <ramify/records.h>

/* The element may be a member of a packed structure. */
#define DEFINE_ADD(name, type)                                                           \
    void name(void *element, const void *bytes, size_t length, void *argument)           \
    {                                                                                    \
        type sum, term;                                                                  \
                                                                                         \
        (void)argument;                                                                  \
        for (size_t offset = 0; offset + sizeof(sum) <= length; offset += sizeof(sum)) { \
            memcpy(&sum, (char *)element + offset, sizeof(sum));                         \
            memcpy(&term, (const char *)bytes + offset, sizeof(term));                   \
            sum += term;                                                                 \
            memcpy((char *)element + offset, &sum, sizeof(sum));                         \
        }                                                                                \
    }

DEFINE_ADD(ramify_merge_add_double, double)
DEFINE_ADD(ramify_merge_add_float, float)
DEFINE_ADD(ramify_merge_add_int32, uint32_t)
DEFINE_ADD(ramify_merge_add_int64, uint64_t)

void ramify_merge_replace(void *element, const void *bytes, size_t length, void *argument)
{
    (void)argument;
    memcpy(element, bytes, length);
}

void ramify_merge_ignore(void *element, const void *bytes, size_t length, void *argument)
{
    (void)element, (void)bytes, (void)length, (void)argument;
}
