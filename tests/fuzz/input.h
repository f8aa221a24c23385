/* Reading the fuzzer's bytes. Beyond their end, everything is zero. */
#ifndef RAMIFY_TESTS_FUZZ_INPUT_H
#define RAMIFY_TESTS_FUZZ_INPUT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "engine/wire.h"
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

/* A packet that starts with a sound prefix, which chance would seldom give. Its record fills it, or
 * is longer than any packet. The allocation is exact, so that the sanitizer sees any overrun. */
static inline void *input_packet(struct input *input, size_t *length)
{
    enum {
        MOST_WORDS = 64,
        LONG_RECORD = 250,
    };
    uint16_t start[] = { WIRE_VERSION, (uint16_t)(input_byte(input) % RECORD_KINDS) };
    unsigned choice = input_byte(input);
    uint32_t words = 4 + 2 * choice % MOST_WORDS;

    *length = choice < LONG_RECORD ? words * sizeof(uint32_t) : LINK_PACKET_SIZE;

    uint32_t *packet = allocate_zeroed(*length, 1);

    memcpy(packet, start, sizeof(start));
    packet[1] = (uint32_t)*length + (choice > LONG_RECORD ? 8 * input_word(input) : 0);
    for (uint32_t i = 2; i < words; i++)
        packet[i] = input_word(input);
    return packet;
}

#endif
