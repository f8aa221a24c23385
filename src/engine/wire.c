#include "engine/wire.h"

#include <string.h>

#include "engine/engine.h"

struct prefix {
    uint32_t version, kind;
};

enum {
    ROUTE_OFFSET = sizeof(struct prefix) + sizeof(struct envelope),
    REFERENCE_END = sizeof(struct prefix) + sizeof(struct reference),
};

_Static_assert(ROUTE_OFFSET == 48 && REFERENCE_END == 32 && sizeof(struct stop) == 32 &&
                   sizeof(struct seat) == 16,
               "records must have no padding");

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

static size_t circle_size(const struct record *header)
{
    return header->route->seat > 0 ? (header->envelope.seats - 1) * sizeof(struct seat) : 0;
}

static size_t payload_offset(const struct record *record)
{
    if (record->kind != RECORD_HEADER)
        return REFERENCE_END;
    return ROUTE_OFFSET + route_size(record) + circle_size(record);
}

static size_t payload_size(const struct record *record)
{
    if (record->kind != RECORD_HEADER)
        return record->reference.payload_length;
    return record->envelope.chunk_size == 0 ? record->envelope.length : 0;
}

size_t record_size(const struct record *record)
{
    return payload_offset(record) + (payload_size(record) + 7) / 8 * 8;
}

static char *put(char *place, const void *bytes, size_t length)
{
    return length > 0 ? mempcpy(place, bytes, length) : place;
}

void record_encode(const struct record *record, void *bytes)
{
    char *end = put(bytes, &(struct prefix){ WIRE_VERSION, record->kind }, sizeof(struct prefix));

    if (record->kind == RECORD_HEADER) {
        end = put(end, &record->envelope, sizeof(record->envelope));
        end = put(end, record->route, route_size(record));
        end = put(end, record->circle, circle_size(record));
    } else {
        end = put(end, &record->reference, sizeof(record->reference));
    }
    end = put(end, record->payload, payload_size(record));
    memset(end, 0, -payload_size(record) % 8);
}

static bool is_rank(int32_t rank, int ranks)
{
    return rank >= 0 && rank < ranks;
}

static bool envelope_is_valid(const struct envelope *envelope, int ranks)
{
    if (!is_rank(envelope->origin, ranks) || envelope->chunk_size > INT32_MAX ||
        envelope->length > ENGINE_MAX_LENGTH)
        return false;
    if (envelope->seats > 0)
        return envelope->mode == MODE_EAGER && envelope->seats <= INT32_MAX &&
               envelope_chunk_count(envelope) > 1;
    if (envelope->mode == MODE_EAGER)
        return envelope->chunk_size > 0 || envelope->length <= WIRE_INLINE_LIMIT;
    if (envelope->mode == MODE_SYNCHRONOUS)
        return envelope->chunk_size > 0;
    return envelope->mode == MODE_FLUSH && envelope->length == 0;
}

/* Only the children matter here: each checks its own part of the route in turn. */
static bool children_are_valid(const struct record *header, int ranks)
{
    const struct stop *route = header->route;

    for (uint64_t child = 1; child <= route->descendants; child += 1 + route[child].descendants)
        if (!is_rank(route[child].rank, ranks) ||
            route[child].descendants > route->descendants - child ||
            (route[child].seat > 0 && route->seat == 0))
            return false;
    return true;
}

static bool circle_is_valid(const struct record *header, int ranks)
{
    for (size_t i = 0; i < circle_size(header) / sizeof(struct seat); i++)
        if (!is_rank(header->circle[i].rank, ranks))
            return false;
    return true;
}

static bool decode_header(const char *bytes, size_t length, int ranks, struct record *header)
{
    if (length < ROUTE_OFFSET + sizeof(struct stop))
        return false;
    memcpy(&header->envelope, bytes + sizeof(struct prefix), sizeof(header->envelope));
    header->route = (const void *)(bytes + ROUTE_OFFSET);
    if (!envelope_is_valid(&header->envelope, ranks) ||
        (header->route->seat > 0 && header->route->seat >= header->envelope.seats) ||
        record_size(header) > length)
        return false;
    if (header->route->seat > 0)
        header->circle = (const void *)(bytes + ROUTE_OFFSET + route_size(header));
    if (header->envelope.mode != MODE_EAGER)
        return header->route->descendants == 0;
    return children_are_valid(header, ranks) && circle_is_valid(header, ranks);
}

static bool decode_reference(const char *bytes, size_t length, int ranks, struct record *record)
{
    struct reference *reference = &record->reference;

    if (length < REFERENCE_END)
        return false;
    memcpy(reference, bytes + sizeof(struct prefix), sizeof(*reference));
    return (record->kind == RECORD_FETCH || is_rank(reference->origin, ranks)) &&
           reference->payload_length <= (record->kind == RECORD_NOTICE ? WIRE_INLINE_LIMIT : 0) &&
           record_size(record) <= length;
}

bool record_decode(const void *bytes, size_t length, int ranks, struct record *record)
{
    struct prefix prefix;

    if (length < sizeof(prefix))
        return false;
    memcpy(&prefix, bytes, sizeof(prefix));
    if (prefix.version != WIRE_VERSION || prefix.kind < RECORD_HEADER || prefix.kind > RECORD_BRAKE)
        return false;
    *record = (struct record){ .kind = (enum record_kind)prefix.kind };
    if (!(record->kind == RECORD_HEADER ? decode_header : decode_reference)(bytes, length, ranks,
                                                                            record))
        return false;
    record->payload = (const char *)bytes + payload_offset(record);
    return true;
}
