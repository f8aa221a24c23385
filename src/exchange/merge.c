#include "exchange/merge.h"

#include <stdint.h>
#include <string.h>

/* Integer sums wrap around. */
#define ARITHMETIC(X)              \
    X(add_double, double, ADD)     \
    X(add_float, float, ADD)       \
    X(add_int32, uint32_t, ADD)    \
    X(add_int64, uint64_t, ADD)    \
    X(min_double, double, LESSER)  \
    X(min_float, float, LESSER)    \
    X(min_int32, int32_t, LESSER)  \
    X(min_int64, int64_t, LESSER)  \
    X(max_double, double, GREATER) \
    X(max_float, float, GREATER)   \
    X(max_int32, int32_t, GREATER) \
    X(max_int64, int64_t, GREATER)

#define ADD(value, term) ((value) + (term))
#define LESSER(value, term) ((term) < (value) ? (term) : (value))
#define GREATER(value, term) ((term) > (value) ? (term) : (value))

/* The element may be a member of a packed structure. */
#define DEFINE(name, type, combine)                                                             \
    static inline void name(char *element, const char *bytes, size_t length)                    \
    {                                                                                           \
        type value, term;                                                                       \
                                                                                                \
        for (size_t offset = 0; offset + sizeof(value) <= length; offset += sizeof(value)) {    \
            memcpy(&value, element + offset, sizeof(value));                                    \
            memcpy(&term, bytes + offset, sizeof(term));                                        \
            value = combine(value, term);                                                       \
            memcpy(element + offset, &value, sizeof(value));                                    \
        }                                                                                       \
    }                                                                                           \
                                                                                                \
    void ramify_merge_##name(void *element, const void *bytes, size_t length, void *argument)   \
    {                                                                                           \
        (void)argument;                                                                         \
        name(element, bytes, length);                                                           \
    }                                                                                           \
                                                                                                \
    static void name##_all(void *array, size_t size, const size_t indices[], size_t count,      \
                           const void *values)                                                  \
    {                                                                                           \
        if (size == sizeof(type))                                                               \
            for (size_t i = 0; i < count; i++)                                                  \
                name((char *)array + indices[i] * sizeof(type),                                 \
                     (const char *)values + i * sizeof(type), sizeof(type));                    \
        else                                                                                    \
            for (size_t i = 0; i < count; i++)                                                  \
                name((char *)array + indices[i] * size, (const char *)values + i * size, size); \
    }

ARITHMETIC(DEFINE)

void ramify_merge_replace(void *element, const void *bytes, size_t length, void *argument)
{
    (void)argument;
    memcpy(element, bytes, length);
}

static void replace_all(void *array, size_t size, const size_t indices[], size_t count,
                        const void *values)
{
    for (size_t i = 0; i < count; i++)
        memcpy((char *)array + indices[i] * size, (const char *)values + i * size, size);
}

void ramify_merge_ignore(void *element, const void *bytes, size_t length, void *argument)
{
    (void)element, (void)bytes, (void)length, (void)argument;
}

#define LIST(name, type, combine) { ramify_merge_##name, sizeof(type), name##_all },

const struct built_in_merge *merge_find_built_in(ramify_unpack function)
{
    static const struct built_in_merge built_ins[] = {
        ARITHMETIC(LIST){ ramify_merge_replace, 1, replace_all },
    };

    for (size_t i = 0; i < sizeof(built_ins) / sizeof(built_ins[0]); i++)
        if (built_ins[i].function == function)
            return &built_ins[i];
    return NULL;
}
