/* Test payloads, in which each byte depends on a value and on its offset, and seeded choices. */
#ifndef RAMIFY_TESTS_PATTERN_H
#define RAMIFY_TESTS_PATTERN_H

#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ (x >> 31)) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 29)) * UINT64_C(0x9e3779b97f4a7c15);
    return x ^ (x >> 32);
}

/* A number below the bound; equal states give equal sequences on all ranks. */
static inline int draw(uint64_t *state, int bound)
{
    *state = *state * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return (int)(scramble(*state) % (uint64_t)bound);
}

static inline unsigned char pattern(int value, size_t offset)
{
    return (unsigned char)scramble(((uint64_t)(value + 1) << 40) + offset);
}

static inline void fill(unsigned char *bytes, size_t size, int value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = pattern(value, i);
}

/* The offset of the first byte that differs from what fill() writes, or the size. */
static inline size_t first_difference(const unsigned char *bytes, size_t size, int value)
{
    size_t i = 0;

    while (i < size && bytes[i] == pattern(value, i))
        i++;
    return i;
}

#endif
