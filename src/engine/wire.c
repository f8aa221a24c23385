#include "engine/wire.h"

#include <string.h>

struct prefix {
    uint32_t version, kind;
    uint64_t hop;
};

enum {
    ROUTE_OFFSET = sizeof(struct prefix) + sizeof(struct envelope)
};

_Static_assert(ROUTE_OFFSET == 48 && sizeof(struct stop) == 24, "records must have no padding");

uint64_t envelope_chunk_count(const struct envelope *envelope)
{
    if (envelope->chunk_size == 0 || envelope->length == 0)
        return 0;
    return (envelope->length - 1) / envelope->chunk_size + 1;
}

size_t envelope_chunk_length(const struct envelope *envelope, uint64_t index)
{
    uint64_t rest = envelope->length - index * envelope->chunk_size;

    return rest < envelope->chunk_size ? rest : envelope->chunk_size;
}

static size_t route_size(const struct record *header)
{
    return ((size_t)header->route->descendants + 1) * sizeof(struct stop);
}

static size_t payload_size(const struct record *header)
{
    return header->envelope.chunk_size == 0 ? header->envelope.length : 0;
}

size_t record_size(const struct record *record)
{
    if (record->kind != RECORD_HEADER)
        return sizeof(struct prefix);
    return ROUTE_OFFSET + route_size(record) + (payload_size(record) + 7) / 8 * 8;
}

void record_encode(const struct record *record, void *bytes)
{
    struct prefix prefix = { WIRE_VERSION, record->kind, record->hop };
    char *start = bytes;

    memcpy(start, &prefix, sizeof(prefix));
    if (record->kind != RECORD_HEADER)
        return;
    memset(start + record_size(record) - 8, 0, 8); /* the payload's padding */
    memcpy(start + sizeof(prefix), &record->envelope, sizeof(record->envelope));
    memcpy(start + ROUTE_OFFSET, record->route, route_size(record));
    if (payload_size(record) > 0)
        memcpy(start + ROUTE_OFFSET + route_size(record), record->payload, payload_size(record));
}

static bool envelope_is_valid(const struct envelope *envelope, int ranks)
{
    if (envelope->origin < 0 || envelope->origin >= ranks || envelope->chunk_size > INT32_MAX)
        return false;
    if (envelope->mode == MODE_EAGER)
        return envelope->chunk_size > 0 || envelope->length <= WIRE_INLINE_LIMIT;
    if (envelope->mode == MODE_SYNCHRONOUS)
        return envelope->chunk_size > 0;
    return envelope->mode == MODE_FLUSH && envelope->length == 0;
}

/* Only the children matter here: each checks its own part of the route in turn. */
static bool children_are_valid(const struct stop *route, int ranks)
{
    for (uint64_t child = 1; child <= route->descendants; child += 1 + route[child].descendants)
        if (route[child].rank < 0 || route[child].rank >= ranks ||
            route[child].descendants > route->descendants - child)
            return false;
    return true;
}

static bool decode_header(const char *bytes, size_t length, int ranks, struct record *header)
{
    if (length < ROUTE_OFFSET + sizeof(struct stop))
        return false;
    memcpy(&header->envelope, bytes + sizeof(struct prefix), sizeof(header->envelope));
    header->route = (const void *)(bytes + ROUTE_OFFSET);
    if (!envelope_is_valid(&header->envelope, ranks) || record_size(header) > length)
        return false;
    header->payload = bytes + ROUTE_OFFSET + route_size(header);
    if (header->envelope.mode != MODE_EAGER)
        return header->route->descendants == 0;
    return children_are_valid(header->route, ranks);
}

bool record_decode(const void *bytes, size_t length, int ranks, struct record *record)
{
    struct prefix prefix;

    if (length < sizeof(prefix))
        return false;
    memcpy(&prefix, bytes, sizeof(prefix));
    if (prefix.version != WIRE_VERSION || prefix.kind < RECORD_HEADER ||
        prefix.kind > RECORD_PROCEED)
        return false;
    *record = (struct record){ .kind = (enum record_kind)prefix.kind, .hop = prefix.hop };
    return record->kind != RECORD_HEADER || decode_header(bytes, length, ranks, record);
}
