#include "engine/wire.h"

#include <math.h>
#include <string.h>

#include "engine/message.h"
#include "schedule/circulant.h"
#include "schedule/route.h"

struct prefix {
    uint16_t version, kind;
    uint32_t size;
};

enum {
    ROUTE_OFFSET = sizeof(struct prefix) + sizeof(struct envelope),
    LARGEST_RECORD = 1 << 30,
};

_Static_assert(ROUTE_OFFSET == 48 && sizeof(struct stop) == 32 && sizeof(struct seat) == 16 &&
                   sizeof(struct fragment) == 56 && sizeof(struct answer) == 16 &&
                   sizeof(struct late_cts) == 40 && sizeof(struct ack) == 24 &&
                   sizeof(struct cut) == 24 && sizeof(struct suspect) == 16 &&
                   sizeof(struct probe) == 16,
               "records must have no padding");

uint64_t envelope_segment_count(const struct envelope *envelope)
{
    return (envelope->length + envelope->segment_size - 1) / envelope->segment_size;
}

struct range fragment_segment(const struct fragment *fragment, uint32_t index)
{
    uint64_t length = fragment->length;
    uint64_t offset = fragment->offset + index * fragment->stride;

    if (offset >= length)
        offset = (length - 1) / fragment->size * fragment->size;
    return (struct range){ offset,
                           length - offset < fragment->size ? length - offset : fragment->size };
}

/* The part of fixed size. */
static size_t body_size(enum record_kind kind)
{
    switch (kind) {
    case RECORD_HEADER:
        return sizeof(struct envelope);
    case RECORD_FRAGMENT:
        return sizeof(struct fragment);
    case RECORD_CTS:
    case RECORD_DECLINE:
    case RECORD_STOP:
    case RECORD_SUBTREE:
        return sizeof(struct answer);
    case RECORD_LATE_CTS:
        return sizeof(struct late_cts);
    case RECORD_ACK:
        return sizeof(struct ack);
    case RECORD_CUT:
        return sizeof(struct cut);
    case RECORD_SUSPECT:
        return sizeof(struct suspect);
    case RECORD_PROBE:
        return sizeof(struct probe);
    case RECORD_BLOCKED:
        return sizeof(struct blocked);
    default:
        return sizeof(uint64_t);
    }
}

static size_t route_size(const struct header *header)
{
    return ((size_t)header->route->descendants + 1) * sizeof(struct stop);
}

static size_t circle_size(const struct header *header)
{
    const struct envelope *envelope = &header->envelope;

    return stop_is_seated(envelope, header->route) ? envelope->seats * sizeof(struct seat) : 0;
}

static size_t payload_offset(const struct record *record)
{
    if (record->kind != RECORD_HEADER)
        return sizeof(struct prefix) + body_size(record->kind);
    return ROUTE_OFFSET + route_size(&record->header) + circle_size(&record->header);
}

static size_t payload_size(const struct record *record)
{
    if (record->kind == RECORD_HEADER && envelope_has(&record->header.envelope, ENVELOPE_EAGER))
        return record->header.envelope.length;
    if (record->kind == RECORD_FRAGMENT && (record->fragment.flags & FRAGMENT_INLINE) != 0)
        return record->fragment.size;
    return 0;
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
    struct prefix prefix = { WIRE_VERSION, (uint16_t)record->kind, (uint32_t)record_size(record) };
    char *end = put(bytes, &prefix, sizeof(prefix));

    end = put(end, record->body, body_size(record->kind));
    if (record->kind == RECORD_HEADER) {
        end = put(end, record->header.route, route_size(&record->header));
        end = put(end, record->header.circle, circle_size(&record->header));
    }
    end = put(end, record->payload, payload_size(record));
    memset(end, 0, -payload_size(record) % 8);
}

size_t record_measure(const void *bytes, size_t length)
{
    struct prefix prefix;

    if (length < sizeof(prefix))
        return 0;
    memcpy(&prefix, bytes, sizeof(prefix));
    if (prefix.version != WIRE_VERSION || prefix.kind < RECORD_HEADER ||
        prefix.kind >= RECORD_KINDS || prefix.size % 8 != 0 || prefix.size > LARGEST_RECORD ||
        prefix.size < sizeof(prefix) + body_size((enum record_kind)prefix.kind))
        return 0;
    return prefix.size;
}

static bool is_rank(int32_t rank, int ranks)
{
    return rank >= 0 && rank < ranks;
}

static bool is_estimate(float value)
{
    return isfinite(value) && value >= 0;
}

static bool envelope_is_valid(const struct envelope *envelope, int ranks)
{
    if (!is_rank(envelope->origin, ranks) || envelope->segment_size > LINK_LARGEST_SEGMENT ||
        envelope->length > ENGINE_MAX_LENGTH || envelope->seats > ENGINE_MAX_RECIPIENTS + 1)
        return false;
    if (envelope_has(envelope, ENVELOPE_EAGER))
        return (envelope->flags & ~(uint32_t)(ENVELOPE_WANTS_ACK | ENVELOPE_ADOPTED)) ==
                   ENVELOPE_EAGER &&
               envelope->length <= WIRE_EAGER_LIMIT && envelope->seats == 0;
    if (envelope->flags == (ENVELOPE_SYNCHRONOUS | ENVELOPE_WANTS_CTS))
        return envelope->seats == 0;
    if (envelope->flags == ENVELOPE_ADOPTED)
        return envelope->length > 0 && envelope->segment_size > 0;
    return (envelope->flags & ~(uint32_t)ENVELOPE_WANTS_CTS) == 0 && envelope->length > 0;
}

static bool stop_is_valid(const struct envelope *envelope, const struct stop *stop)
{
    bool relays = stop_relays(stop);

    if (stop->seat > 0 && stop->seat >= envelope->seats)
        return false;
    if (stop_is_holder(stop))
        return envelope->flags == 0 && envelope->segment_size > 0 && stop->descendants > 0 &&
               stop->seat == 0;
    if (envelope_has(envelope, ENVELOPE_SYNCHRONOUS))
        return !relays && !stop->has_credit;
    if (envelope_has(envelope, ENVELOPE_EAGER))
        return stop->has_credit || envelope->length == 0;
    return !relays || envelope->segment_size > 0;
}

/* Only the children matter here: each checks its own part of the route in turn. */
static bool children_are_valid(const struct header *header, int ranks)
{
    const struct stop *route = header->route;

    for (uint64_t child = 1; child <= route->descendants; child += 1 + route[child].descendants)
        if (!is_rank(route[child].rank, ranks) ||
            route[child].descendants > route->descendants - child ||
            (route[child].seat > 0 && !stop_is_seated(&header->envelope, route)) ||
            stop_is_holder(&route[child]) || !stop_is_valid(&header->envelope, &route[child]))
            return false;
    return true;
}

static bool circle_is_valid(const struct header *header, int ranks)
{
    for (size_t i = 0; i < circle_size(header) / sizeof(struct seat); i++)
        if (!is_rank(header->circle[i].rank, ranks))
            return false;
    return true;
}

static bool decode_header(const char *bytes, size_t size, int ranks, struct record *record)
{
    struct header *header = &record->header;

    if (size < ROUTE_OFFSET + sizeof(struct stop))
        return false;
    header->route = (const void *)(bytes + ROUTE_OFFSET);
    header->circle = NULL;
    if (!envelope_is_valid(&header->envelope, ranks) ||
        !stop_is_valid(&header->envelope, header->route) || record_size(record) != size)
        return false;
    if (stop_is_seated(&header->envelope, header->route))
        header->circle = (const void *)(bytes + ROUTE_OFFSET + route_size(header));
    return children_are_valid(header, ranks) && circle_is_valid(header, ranks);
}

static bool fragment_is_valid(const struct fragment *fragment, int ranks)
{
    if (!is_rank(fragment->origin, ranks) || !is_estimate(fragment->attention) ||
        fragment->size == 0 || fragment->count == 0 || fragment->length > ENGINE_MAX_LENGTH ||
        fragment->offset >= fragment->length || fragment->stride >= ENGINE_MAX_LENGTH / 2)
        return false;
    if ((fragment->flags & FRAGMENT_INLINE) != 0)
        return fragment->size <= WIRE_EAGER_LIMIT && fragment->count == 1 &&
               fragment->size <= fragment->length - fragment->offset;
    return fragment->size <= LINK_LARGEST_SEGMENT &&
           fragment->count <= (fragment->tag == 0 ? 1 : WIRE_LONGEST_RUN);
}

static bool is_origin(const struct answer *answer, int ranks, int self)
{
    return is_rank(answer->origin, ranks) || answer->origin == self;
}

static bool body_is_valid(const struct record *record, int ranks, int self)
{
    switch (record->kind) {
    case RECORD_FRAGMENT:
        return fragment_is_valid(&record->fragment, ranks);
    case RECORD_CTS:
    case RECORD_DECLINE:
    case RECORD_STOP:
        return is_origin(&record->answer, ranks, self) &&
               record->answer.edge < EDGE_FIRST_ROUND + CIRCULANT_MOST_ROUNDS;
    case RECORD_SUBTREE:
        return is_origin(&record->answer, ranks, self);
    case RECORD_LATE_CTS:
        return is_rank(record->late_cts.recipient.rank, ranks);
    case RECORD_CUT:
        return is_rank(record->cut.origin, ranks);
    case RECORD_SUSPECT:
        return is_rank(record->suspect.rank, ranks) &&
               (record->suspect.standing == STANDING_SLOW ||
                record->suspect.standing == STANDING_STALLED);
    case RECORD_PROBE:
        return is_rank(record->probe.initiator, ranks);
    case RECORD_ACK:
        return is_estimate(record->ack.attention);
    default:
        return true;
    }
}

bool record_decode(const void *bytes, size_t size, int ranks, int self, struct record *record)
{
    struct prefix prefix;

    if (size == 0 || record_measure(bytes, size) != size)
        return false;
    memcpy(&prefix, bytes, sizeof(prefix));
    record->kind = (enum record_kind)prefix.kind;
    memcpy(record->body, (const char *)bytes + sizeof(prefix), body_size(record->kind));
    if (record->kind == RECORD_HEADER
            ? !decode_header(bytes, size, ranks, record)
            : !body_is_valid(record, ranks, self) || record_size(record) != size)
        return false;
    record->payload = (const char *)bytes + payload_offset(record);
    return true;
}
