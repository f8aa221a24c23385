#include "engine/reassembly.h"

#include <stdlib.h>
#include <string.h>

#include "util/hash.h"
#include "util/memory.h"

struct partial_record {
    int64_t peer;
    size_t size, filled;
    UT_hash_handle hh;
    uint64_t words[];
};

static bool hand_over(const struct reassembly *reassembly, int peer, const void *bytes, size_t size)
{
    struct record record;

    return record_decode(bytes, size, reassembly->ranks, reassembly->self, &record) &&
           reassembly->handler(reassembly->argument, peer, &record);
}

static void begin_partial(struct reassembly *reassembly, int peer, const void *bytes, size_t size)
{
    struct partial_record *partial = allocate(sizeof(*partial) + size);

    *partial = (struct partial_record){ .peer = peer, .size = size, .filled = LINK_PACKET_SIZE };
    memcpy(partial->words, bytes, LINK_PACKET_SIZE);
    HASH_ADD(hh, reassembly->partials, peer, sizeof(partial->peer), partial);
}

static bool end_partial(struct reassembly *reassembly, struct partial_record *partial)
{
    bool is_valid = hand_over(reassembly, (int)partial->peer, partial->words, partial->size);

    HASH_DEL(reassembly->partials, partial);
    free(partial);
    return is_valid;
}

static bool take_records(struct reassembly *reassembly, int peer, const char *bytes, size_t length)
{
    for (size_t size; length > 0; bytes += size, length -= size) {
        size = record_measure(bytes, length);
        if (size > length && length == LINK_PACKET_SIZE) {
            begin_partial(reassembly, peer, bytes, size);
            return true;
        }
        if (size > length || !hand_over(reassembly, peer, bytes, size))
            return false;
    }
    return true;
}

bool reassembly_take(struct reassembly *reassembly, int peer, const void *bytes, size_t length)
{
    int64_t key = peer;
    struct partial_record *partial;
    size_t taken = 0;

    HASH_FIND(hh, reassembly->partials, &key, sizeof(key), partial);
    if (partial != NULL) {
        taken = length < partial->size - partial->filled ? length : partial->size - partial->filled;
        memcpy((char *)partial->words + partial->filled, bytes, taken);
        partial->filled += taken;
        if (partial->filled < partial->size)
            return length == LINK_PACKET_SIZE;
        if (!end_partial(reassembly, partial))
            return false;
    }
    return take_records(reassembly, peer, (const char *)bytes + taken, length - taken);
}
