/* Reading the fuzzer's bytes. Beyond their end, everything is zero. */
#ifndef RAMIFY_TESTS_FUZZ_INPUT_H
#define RAMIFY_TESTS_FUZZ_INPUT_H

#include <stddef.h>
#include <stdint.h>

#include "util/memory.h"

struct input {
    const uint8_t *bytes;
    size_t length;
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static inline unsigned input_byte(struct input *input)
{
    if (input->length == 0)
        return 0;
    input->length--;
    return *input->bytes++;
}

/* Most fields of a valid record are small, so a word takes one byte unless that is 0xff. */
static inline uint32_t input_word(struct input *input)
{
    uint32_t word = input_byte(input);

    if (word == UINT8_MAX)
        for (int i = 0; i < 4; i++)
            word = word << 8 | input_byte(input);
    return word;
}

/* An allocation of exactly the packet's length, so that the sanitizer sees any overrun. */
static inline void *input_packet(struct input *input, size_t words, size_t *length)
{
    uint32_t *packet = allocate(words * sizeof(*packet));

    for (size_t i = 0; i < words; i++)
        packet[i] = input_word(input);
    *length = words * sizeof(*packet);
    return packet;
}

#endif
