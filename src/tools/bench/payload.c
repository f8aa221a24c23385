#include "tools/bench/payload.h"

#include <string.h>

#include "util/log.h"

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

enum {
    WORD = sizeof(uint64_t)
};

uint64_t seed_mix(uint64_t seed, uint64_t value)
{
    seed = (seed + 1) * GOLDEN_RATIO;
    seed = ((seed ^ (seed >> 32)) + value) * GOLDEN_RATIO;
    return seed ^ (seed >> 32);
}

/* Cheap, because tasks fill and check their tiles while the clock runs. */
static uint64_t word_at(size_t offset, uint64_t seed)
{
    return seed + offset / WORD * GOLDEN_RATIO;
}

static void write_words(unsigned char *bytes, size_t size, uint64_t seed, uint64_t flipped)
{
    size_t offset = 0;
    uint64_t word;

    for (; size - offset >= WORD; offset += WORD) {
        word = word_at(offset, seed) ^ flipped;
        memcpy(bytes + offset, &word, WORD);
    }
    word = word_at(offset, seed) ^ flipped;
    memcpy(bytes + offset, &word, size - offset);
}

void payload_fill(unsigned char *bytes, size_t size, uint64_t seed)
{
    write_words(bytes, size, seed, 0);
}

void payload_spoil(unsigned char *bytes, size_t size, uint64_t seed)
{
    write_words(bytes, size, seed, UINT64_MAX);
}

void payload_check(const unsigned char *bytes, size_t size, uint64_t seed)
{
    size_t offset = 0;

    for (; size - offset >= WORD; offset += WORD) {
        uint64_t word = word_at(offset, seed);

        if (memcmp(bytes + offset, &word, WORD) != 0)
            break;
    }
    for (; offset < size; offset++) {
        uint64_t word = word_at(offset, seed);
        unsigned char expected = ((const unsigned char *)&word)[offset % WORD];

        if (bytes[offset] != expected)
            log_fatal("corrupted payload: byte %zu of %zu is 0x%02x, not 0x%02x", offset, size,
                      bytes[offset], expected);
    }
}
