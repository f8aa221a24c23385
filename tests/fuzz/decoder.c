/* libFuzzer target: a record that the decoder accepts keeps within its size, and encodes to the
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

static void check_record(const struct record *record, const unsigned char *bytes, size_t size)
{
    size_t end = size;

    assert(size % 8 == 0 && record_size(record) == size);

    unsigned char *copy = allocate(size);

    record_encode(record, copy);
    while (end > size - MOST_PADDING && copy[end - 1] == 0)
        end--;
    assert(memcmp(copy, bytes, end) == 0);
    free(copy);
}

/* Each record gets a block of its own, so that the sanitizer sees a read into the next. */
static void decode(const unsigned char *packet, size_t length)
{
    for (size_t size; (size = record_measure(packet, length)) > 0 && size <= length;
         packet += size, length -= size) {
        unsigned char *bytes = memcpy(allocate(size), packet, size);
        struct record record;

        if (record_decode(bytes, size, RANKS, 0, &record))
            check_record(&record, bytes, size);
        free(bytes);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct input input = { bytes, length };
    size_t packet_length;
    unsigned char *packet = input_packet(&input, &packet_length);

    decode(bytes, length);
    decode(packet, packet_length);
    free(packet);
    return 0;
}
