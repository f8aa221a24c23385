/* Records survive the wire, and damaged ones are refused. */
#include "engine/wire.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/message.h"
#include "schedule/circulant.h"
#include "schedule/route.h"
#include "support/unit.h"

enum {
    RANKS = 4,
    LAST_EDGE = EDGE_FIRST_ROUND + CIRCULANT_MOST_ROUNDS - 1,
};

/* What starts every record. */
struct prefix {
    uint16_t version, kind;
    uint32_t size;
};

static const struct stop credited_route[] = {
    { UINT64_MAX, UINT64_C(1) << 40, .rank = 1, .priority = -5, .descendants = 2, .has_credit = 1 },
    { .tag = 2, .rank = 2, .descendants = 1, .has_credit = 1 },
    { .tag = 3, .rank = 3, .has_credit = 1 },
};
static const struct stop seated_route[] = {
    { .rank = 1, .descendants = 2, .seat = 1 },
    { .rank = 2, .seat = 2 },
    { .rank = 3, .has_credit = 1 },
};
static const struct stop grafted_route[] = {
    { .order = WIRE_HOLDER | 6, .descendants = 2 },
    { .rank = 1, .descendants = 1, .seat = 1 },
    { .rank = 2, .seat = 2 },
};
static const struct stop leaf = { .tag = 9, .rank = 1 };
static const struct seat circle[] = { { 0, 0, 0 }, { 7, 1, -1 }, { 8, 2, 3 } };

static const struct record eager = {
    RECORD_HEADER,
    .header = { { 6, 5, 77, .origin = 3, .flags = ENVELOPE_EAGER }, credited_route },
    .payload = "hello",
};
static const struct record announced = {
    RECORD_HEADER,
    .header = { { .length = 100, .flags = ENVELOPE_WANTS_CTS }, &leaf },
};
static const struct record synchronous = {
    RECORD_HEADER,
    .header = { { .length = 100, .flags = ENVELOPE_SYNCHRONOUS | ENVELOPE_WANTS_CTS }, &leaf },
};
static const struct record seated = {
    RECORD_HEADER,
    .header = { { .length = 100, .segment_size = 10, .seats = 3 }, seated_route, circle },
};
static const struct record grafted = {
    RECORD_HEADER,
    .header = { { .length = 100, .origin = 3, .segment_size = 10, .seats = 3 },
                grafted_route,
                circle },
};
static const struct record run = {
    RECORD_FRAGMENT,
    .fragment = { 5, 10, 20, 100, .edge = 3, .origin = 1, .size = 10, .count = 3, .tag = 2,
                  .flags = FRAGMENT_ACK_AT_END, .ack_interval = 99, .attention = 1e-3F },
};
static const struct record inlined = {
    RECORD_FRAGMENT,
    .fragment = { .order = 5,
                  .length = 4000,
                  .size = 5,
                  .count = 1,
                  .tag = 1,
                  .flags = FRAGMENT_INLINE },
    .payload = "hello",
};
static const struct record cts = { RECORD_CTS, .answer = { 4, 3, .edge = LAST_EDGE } };
static const struct record decline = { RECORD_DECLINE, .answer = { 5, 2, .edge = EDGE_TREE } };
static const struct record subtree = { RECORD_SUBTREE, .answer = { 6, 1, .late_count = 1000 } };
static const struct record late_cts = { RECORD_LATE_CTS,
                                        .late_cts = { 9, { 8, 3, -7 }, 4, 2, 1, 1 } };
static const struct record stop = { RECORD_STOP, .answer = { 7, 2, .edge = 2 } };
static const struct record cut = { RECORD_CUT, .cut = { 7, 2, 3, 4, 5 } };
static const struct record suspect = { RECORD_SUSPECT, .suspect = { 9, 1, STANDING_SLOW } };
static const struct record probe = { RECORD_PROBE, .probe = { 9, 1, 1, 1, 1 } };
static const struct record ack = { RECORD_ACK, .ack = { UINT64_C(1) << 50, UINT64_C(1) << 51,
                                                        .attention = 0.5F, .top_priority = -3 } };

static const struct sample {
    const struct record *record;
    size_t body, size; /* of its fixed part, and on the wire */
} samples[] = {
    { &eager, 40, 152 },
    { &announced, 40, 80 },
    { &synchronous, 40, 80 },
    { &seated, 40, 192 },
    { &grafted, 40, 192 },
    { &run, 56, 64 },
    { &inlined, 56, 72 },
    { &cts, 16, 24 },
    { &decline, 16, 24 },
    { &subtree, 16, 24 },
    { &late_cts, 40, 48 },
    { &stop, 16, 24 },
    { &cut, 24, 32 },
    { &suspect, 16, 24 },
    { &probe, 16, 24 },
    { &ack, 24, 32 },
    { &(const struct record){ RECORD_TAG_FREE, .number = 3 }, 8, 16 },
    { &(const struct record){ RECORD_PING, .number = 0 }, 8, 16 },
    { &(const struct record){ RECORD_PONG, .number = 0 }, 8, 16 },
    { &(const struct record){ RECORD_BLOCKED, .blocked = { 4, 5, 1, 1 } }, 24, 32 },
    { &(const struct record){ RECORD_CREDIT, .grant = { UINT32_MAX, 2 } }, 8, 16 },
    { &(const struct record){ RECORD_FLUSH, .number = 12 }, 8, 16 },
    { &(const struct record){ RECORD_FLUSHED, .number = 0 }, 8, 16 },
};
static const struct sample *const samples_end = samples + sizeof(samples) / sizeof(*samples);

static const char filler[WIRE_EAGER_LIMIT + 1];
static uint64_t packet[WIRE_EAGER_LIMIT / 8 + 64];

static bool survives(const struct record *record)
{
    struct record decoded;

    record_encode(record, packet);
    return record_decode(packet, record_size(record), RANKS, 0, &decoded);
}

/* Whether the record survives with `field` set to `value`. */
static bool survives_with_bytes(struct record record, size_t field, const void *value, size_t size)
{
    memcpy((char *)&record + field, value, size);
    record.payload = filler;
    return survives(&record);
}

#define SURVIVES_WITH(base, field, value)                                    \
    survives_with_bytes(base, offsetof(struct record, field),                \
                        &(__typeof__(((struct record *)0)->field)){ value }, \
                        sizeof(__typeof__(((struct record *)0)->field)))

/* Both sides of a limit, so that nothing else can be the reason for the refusal. */
#define ASSERT_LIMIT(base, field, good, bad) \
    (assert_true(SURVIVES_WITH(base, field, good)), assert_false(SURVIVES_WITH(base, field, bad)))

static bool survives_with_route(struct record record, const struct stop route[])
{
    record.header.route = route;
    return survives(&record);
}

#define SURVIVES_WITH_ROUTE(base, ...) survives_with_route(base, (struct stop[]){ __VA_ARGS__ })

static size_t measure(int version, int kind, size_t size)
{
    struct prefix prefix = { (uint16_t)version, (uint16_t)kind, (uint32_t)size };

    return record_measure(&prefix, sizeof(prefix));
}

/* From a block of exactly this size, so that a sanitizer sees any read beyond it. */
static bool decodes_first(size_t size)
{
    struct record decoded;
    void *copy = malloc(size > 0 ? size : 1);

    assert_non_null(copy);
    memcpy(copy, packet, size);

    bool accepted = record_decode(copy, size, RANKS, 0, &decoded);

    free(copy);
    return accepted;
}

static void every_kind_comes_back_whole(void **state)
{
    unsigned kinds = 0;

    (void)state;
    for (const struct sample *sample = samples; sample < samples_end; sample++) {
        const struct record *record = sample->record;
        struct record decoded;

        assert_int_equal(record_size(record), sample->size);
        record_encode(record, packet);
        assert_true(record_decode(packet, sample->size, RANKS, 0, &decoded));
        assert_int_equal(decoded.kind, record->kind);
        assert_memory_equal(decoded.body, record->body, sample->body);
        if (record->payload)
            assert_memory_equal(decoded.payload, "hello", 5);
        if (record->kind == RECORD_HEADER)
            assert_memory_equal(decoded.header.route, record->header.route,
                                (record->header.route->descendants + 1) * sizeof(struct stop));
        kinds |= 1U << record->kind;
    }
    assert_int_equal(kinds, (1U << RECORD_KINDS) - (1U << RECORD_HEADER));
}

static void encoding_writes_its_size_and_no_more(void **state)
{
    static unsigned char zeroed[256], filled[256];

    (void)state;
    for (const struct sample *sample = samples; sample < samples_end; sample++) {
        memset(zeroed, 0, sizeof(zeroed));
        memset(filled, 0xff, sizeof(filled));
        record_encode(sample->record, zeroed);
        record_encode(sample->record, filled);
        assert_memory_equal(zeroed, filled, sample->size);
        assert_int_equal(filled[sample->size], 0xff);
    }
}

static void a_prefix_is_enough_to_measure(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < samples_end; sample++) {
        record_encode(sample->record, packet);
        for (size_t length = 0; length <= sample->size + 8; length++)
            assert_int_equal(record_measure(packet, length),
                             length < sizeof(struct prefix) ? 0 : sample->size);
    }
}

static void a_damaged_prefix_has_no_measure(void **state)
{
    (void)state;
    assert_int_equal(measure(WIRE_VERSION, RECORD_FLUSH, 64), 64);
    assert_int_equal(measure(WIRE_VERSION - 1, RECORD_FLUSH, 64), 0);
    assert_int_equal(measure(WIRE_VERSION + 1, RECORD_FLUSH, 64), 0);
    assert_int_equal(measure(WIRE_VERSION, 0, 64), 0);
    assert_int_equal(measure(WIRE_VERSION, RECORD_KINDS, 64), 0);
    assert_int_equal(measure(WIRE_VERSION, RECORD_FLUSH, 68), 0);
    assert_int_equal(measure(WIRE_VERSION, RECORD_HEADER, 1 << 30), 1 << 30);
    assert_int_equal(measure(WIRE_VERSION, RECORD_HEADER, (1 << 30) + 8), 0);
    for (const struct sample *sample = samples; sample < samples_end; sample++) {
        size_t least = sizeof(struct prefix) + sample->body;

        assert_int_equal(measure(WIRE_VERSION, sample->record->kind, least), least);
        assert_int_equal(measure(WIRE_VERSION, sample->record->kind, least - 8), 0);
    }
}

static void another_version_is_refused(void **state)
{
    (void)state;
    assert_true(survives(&ack));
    memcpy(packet, &(uint16_t){ WIRE_VERSION + 1 }, sizeof(uint16_t));
    assert_false(decodes_first(record_size(&ack)));
}

static void only_the_exact_size_is_accepted(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < samples_end; sample++) {
        record_encode(sample->record, packet);
        for (size_t size = 0; size <= sample->size + 16; size++)
            assert_int_equal(decodes_first(size), size == sample->size);
    }
}

static void a_prefix_must_agree_with_the_contents(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < samples_end; sample++) {
        record_encode(sample->record, packet);
        for (uint32_t size = 0; size <= sample->size + 16; size++) {
            memcpy((char *)packet + offsetof(struct prefix, size), &size, sizeof(size));
            assert_int_equal(decodes_first(size), size == sample->size);
        }
    }
}

static void ranks_outside_the_job_are_refused(void **state)
{
    static const int32_t outside[] = { -1, RANKS };

    (void)state;
    for (int i = 0; i < 2; i++) {
        int32_t good = i * (RANKS - 1), bad = outside[i];
        struct stop stops[] = { seated_route[0], seated_route[1], seated_route[2] };
        struct seat seats[] = { circle[0], circle[1], circle[2] };
        struct record record = seated;

        ASSERT_LIMIT(eager, header.envelope.origin, good, bad);
        ASSERT_LIMIT(run, fragment.origin, good, bad);
        ASSERT_LIMIT(cts, answer.origin, good, bad);
        ASSERT_LIMIT(decline, answer.origin, good, bad);
        ASSERT_LIMIT(subtree, answer.origin, good, bad);
        ASSERT_LIMIT(late_cts, late_cts.recipient.rank, good, bad);
        ASSERT_LIMIT(stop, answer.origin, good, bad);
        ASSERT_LIMIT(cut, cut.origin, good, bad);
        ASSERT_LIMIT(suspect, suspect.rank, good, bad);
        ASSERT_LIMIT(probe, probe.initiator, good, bad);

        record.header.route = stops;
        record.header.circle = seats;
        stops[2].rank = seats[1].rank = good;
        assert_true(survives(&record));
        stops[2].rank = bad;
        assert_false(survives(&record));
        stops[2].rank = good;
        seats[1].rank = bad;
        assert_false(survives(&record));
    }
}

static void an_envelope_keeps_to_its_limits(void **state)
{
    (void)state;
    ASSERT_LIMIT(announced, header.envelope.length, ENGINE_MAX_LENGTH, ENGINE_MAX_LENGTH + 1);
    ASSERT_LIMIT(announced, header.envelope.length, 1, 0);
    ASSERT_LIMIT(announced, header.envelope.segment_size, LINK_LARGEST_SEGMENT,
                 LINK_LARGEST_SEGMENT + 1);
    ASSERT_LIMIT(announced, header.envelope.seats, ENGINE_MAX_RECIPIENTS + 1,
                 ENGINE_MAX_RECIPIENTS + 2);
    ASSERT_LIMIT(eager, header.envelope.length, WIRE_EAGER_LIMIT, WIRE_EAGER_LIMIT + 1);
    ASSERT_LIMIT(eager, header.envelope.seats, 0, 3);
    ASSERT_LIMIT(synchronous, header.envelope.seats, 0, 3);
    assert_true(SURVIVES_WITH(synchronous, header.envelope.length, 0));
}

static void only_some_flags_go_together(void **state)
{
    (void)state;
    for (uint32_t flags = 0; flags < 64; flags++) {
        struct record record = announced;

        record.header.envelope.segment_size = 10;
        record.header.route = &(struct stop){ .has_credit = (flags & ENVELOPE_EAGER) != 0 };
        assert_int_equal(SURVIVES_WITH(record, header.envelope.flags, flags),
                         flags == 0 || flags == ENVELOPE_WANTS_CTS || flags == ENVELOPE_ADOPTED ||
                             (flags & ~(uint32_t)(ENVELOPE_WANTS_ACK | ENVELOPE_ADOPTED)) ==
                                 ENVELOPE_EAGER ||
                             flags == (ENVELOPE_SYNCHRONOUS | ENVELOPE_WANTS_CTS));
    }
}

static void an_eager_payload_needs_credit(void **state)
{
    struct record record = eager;

    (void)state;
    assert_true(
        SURVIVES_WITH_ROUTE(eager, { .descendants = 1, .has_credit = 1 }, { .has_credit = 1 }));
    assert_false(SURVIVES_WITH_ROUTE(eager, { .descendants = 1 }, { .has_credit = 1 }));
    assert_false(SURVIVES_WITH_ROUTE(eager, { .descendants = 1, .has_credit = 1 }, { 0 }));
    record.header.route = &leaf;
    ASSERT_LIMIT(record, header.envelope.length, 0, 1);
}

static void a_synchronous_header_has_no_credit_and_no_relay(void **state)
{
    struct record record = synchronous;

    (void)state;
    record.header.envelope.segment_size = 10;
    assert_true(SURVIVES_WITH_ROUTE(record, { 0 }));
    assert_false(SURVIVES_WITH_ROUTE(record, { .has_credit = 1 }));
    assert_false(SURVIVES_WITH_ROUTE(record, { .descendants = 1 }, { 0 }));
}

static void a_relay_needs_a_segment_size(void **state)
{
    struct record record = seated;

    (void)state;
    record.header.route = (struct stop[]){ { .descendants = 1 }, { 0 } };
    ASSERT_LIMIT(record, header.envelope.segment_size, 1, 0);
    record.header.route = &(struct stop){ .seat = 1 };
    ASSERT_LIMIT(record, header.envelope.segment_size, 1, 0);
}

static void a_child_stays_within_its_parents_route(void **state)
{
    (void)state;
    assert_true(SURVIVES_WITH_ROUTE(seated, { .descendants = 2 }, { .descendants = 1 }, { 0 }));
    assert_false(SURVIVES_WITH_ROUTE(seated, { .descendants = 2 }, { .descendants = 2 }, { 0 }));
    assert_false(SURVIVES_WITH_ROUTE(seated, { .descendants = 2 }, { 0 }, { .descendants = 1 }));
    assert_false(SURVIVES_WITH_ROUTE(seated, { .descendants = 1 }, { .descendants = UINT32_MAX }));
}

static void seats_lie_in_the_circle_and_below_seats(void **state)
{
    (void)state;
    assert_true(SURVIVES_WITH_ROUTE(seated, { .seat = 2 }));
    assert_false(SURVIVES_WITH_ROUTE(seated, { .seat = 3 }));
    assert_true(SURVIVES_WITH_ROUTE(seated, { .descendants = 1, .seat = 1 }, { .seat = 2 }));
    assert_false(SURVIVES_WITH_ROUTE(seated, { .descendants = 1, .seat = 1 }, { .seat = 3 }));
    assert_false(SURVIVES_WITH_ROUTE(seated, { .descendants = 1 }, { .seat = 2 }));
}

static void a_holder_heads_a_route_of_segments(void **state)
{
    (void)state;
    assert_true(SURVIVES_WITH_ROUTE(grafted, { .order = WIRE_HOLDER, .descendants = 1 }, { 0 }));
    assert_false(SURVIVES_WITH_ROUTE(grafted, { .order = WIRE_HOLDER }));
    assert_false(SURVIVES_WITH_ROUTE(grafted, { .descendants = 2 },
                                     { .order = WIRE_HOLDER, .descendants = 1 }, { 0 }));
    assert_false(SURVIVES_WITH_ROUTE(announced, { .order = WIRE_HOLDER, .descendants = 1 }, { 0 }));
}

static void a_circle_goes_to_seats_only(void **state)
{
    struct record record = seated, decoded;

    (void)state;
    record_encode(&record, packet);
    assert_true(record_decode(packet, record_size(&record), RANKS, 0, &decoded));
    assert_memory_equal(decoded.header.circle, circle, sizeof(circle));
    record.header.route = &leaf;
    assert_int_equal(record_size(&record), record_size(&announced));
    record_encode(&record, packet);
    assert_true(record_decode(packet, record_size(&record), RANKS, 0, &decoded));
    assert_null(decoded.header.circle);
}

static void a_fragment_keeps_to_its_limits(void **state)
{
    struct record shared = run;

    (void)state;
    ASSERT_LIMIT(run, fragment.size, 1, 0);
    ASSERT_LIMIT(run, fragment.size, LINK_LARGEST_SEGMENT, LINK_LARGEST_SEGMENT + 1);
    ASSERT_LIMIT(run, fragment.count, 1, 0);
    ASSERT_LIMIT(run, fragment.count, WIRE_LONGEST_RUN, WIRE_LONGEST_RUN + 1);
    ASSERT_LIMIT(run, fragment.offset, 99, 100);
    ASSERT_LIMIT(run, fragment.length, ENGINE_MAX_LENGTH, ENGINE_MAX_LENGTH + 1);
    ASSERT_LIMIT(inlined, fragment.length, 5, 4);
    ASSERT_LIMIT(run, fragment.stride, ENGINE_MAX_LENGTH / 2 - 1, ENGINE_MAX_LENGTH / 2);
    ASSERT_LIMIT(inlined, fragment.size, WIRE_EAGER_LIMIT, WIRE_EAGER_LIMIT + 1);
    ASSERT_LIMIT(inlined, fragment.count, 1, 2);
    shared.fragment.tag = 0;
    ASSERT_LIMIT(shared, fragment.count, 1, 2);
}

static void estimates_are_finite_and_not_negative(void **state)
{
    static const float bad[] = { -1e-9F, INFINITY, NAN };

    (void)state;
    for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
        ASSERT_LIMIT(run, fragment.attention, 0, bad[i]);
        ASSERT_LIMIT(ack, ack.attention, 0, bad[i]);
    }
}

static void an_answer_names_a_possible_edge(void **state)
{
    (void)state;
    ASSERT_LIMIT(cts, answer.edge, LAST_EDGE, LAST_EDGE + 1);
    ASSERT_LIMIT(decline, answer.edge, LAST_EDGE, LAST_EDGE + 1);
}

static void a_suspect_is_slow_or_stalled(void **state)
{
    (void)state;
    ASSERT_LIMIT(suspect, suspect.standing, STANDING_SLOW, STANDING_HEALTHY);
    ASSERT_LIMIT(suspect, suspect.standing, STANDING_STALLED, STANDING_STALLED + 1);
}

static struct range segment_of(struct fragment fragment, uint64_t length, uint32_t index)
{
    fragment.length = length;
    return fragment_segment(&fragment, index);
}

static void assert_range(struct range range, uint64_t offset, uint64_t length)
{
    assert_int_equal(range.offset, offset);
    assert_int_equal(range.length, length);
}

static void a_run_ends_on_the_last_segment(void **state)
{
    (void)state;
    assert_range(segment_of(run.fragment, 100, 0), 10, 10);
    assert_range(segment_of(run.fragment, 100, 2), 50, 10);
    assert_range(segment_of(run.fragment, 53, 2), 50, 3);
    assert_range(segment_of(run.fragment, 50, 2), 40, 10);
    assert_range(segment_of(run.fragment, 44, 2), 40, 4);
}

static void segments_cover_lengths_beyond_32_bits(void **state)
{
    const uint64_t whole = UINT64_C(5) << 32;
    struct envelope envelope = { .length = whole + 3, .segment_size = 1 << 20 };
    struct fragment fragment = { .stride = 1 << 20, .size = 1 << 20 };

    (void)state;
    assert_int_equal(envelope_segment_count(&envelope), (5 << 12) + 1);
    assert_range(segment_of(fragment, whole + 3, (5 << 12) - 1), whole - (1 << 20), 1 << 20);
    assert_range(segment_of(fragment, whole + 3, 5 << 12), whole, 3);
    envelope.length = whole;
    assert_int_equal(envelope_segment_count(&envelope), 5 << 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_comes_back_whole),
        cmocka_unit_test(encoding_writes_its_size_and_no_more),
        cmocka_unit_test(a_prefix_is_enough_to_measure),
        cmocka_unit_test(a_damaged_prefix_has_no_measure),
        cmocka_unit_test(another_version_is_refused),
        cmocka_unit_test(only_the_exact_size_is_accepted),
        cmocka_unit_test(a_prefix_must_agree_with_the_contents),
        cmocka_unit_test(ranks_outside_the_job_are_refused),
        cmocka_unit_test(an_envelope_keeps_to_its_limits),
        cmocka_unit_test(only_some_flags_go_together),
        cmocka_unit_test(an_eager_payload_needs_credit),
        cmocka_unit_test(a_synchronous_header_has_no_credit_and_no_relay),
        cmocka_unit_test(a_relay_needs_a_segment_size),
        cmocka_unit_test(a_child_stays_within_its_parents_route),
        cmocka_unit_test(seats_lie_in_the_circle_and_below_seats),
        cmocka_unit_test(a_holder_heads_a_route_of_segments),
        cmocka_unit_test(a_circle_goes_to_seats_only),
        cmocka_unit_test(a_fragment_keeps_to_its_limits),
        cmocka_unit_test(estimates_are_finite_and_not_negative),
        cmocka_unit_test(an_answer_names_a_possible_edge),
        cmocka_unit_test(a_suspect_is_slow_or_stalled),
        cmocka_unit_test(a_run_ends_on_the_last_segment),
        cmocka_unit_test(segments_cover_lengths_beyond_32_bits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
