/* libFuzzer target: a record that the decoder accepts lies within its packet, and encodes to the
 * bytes that it came from. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "engine/wire.h"
#include "fuzz/input.h"
#include "util/memory.h"

enum {
    RANKS = 100,
    MOST_PADDING = 7
};

static void check_record(const struct record *record, const unsigned char *bytes, size_t length)
{
    size_t size = record_size(record), end = size;

    assert(size > 0 && size % 8 == 0 && size <= length);

    unsigned char *copy = allocate(size);

    record_encode(record, copy);
    while (end > size - MOST_PADDING && copy[end - 1] == 0)
        end--;
    assert(memcmp(copy, bytes, end) == 0);
    free(copy);
}

static void decode(const unsigned char *packet, size_t length)
{
    struct record record;

    for (size_t offset = 0; record_decode(packet + offset, length - offset, RANKS, &record);
         offset += record_size(&record))
        check_record(&record, packet + offset, length - offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct input input = { bytes, length };
    size_t packet_length;
    unsigned char *packet = input_packet(&input, length, &packet_length);

    decode(bytes, length);
    decode(packet, packet_length);
    free(packet);
    return 0;
}
