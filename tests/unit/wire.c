/* Records survive the wire, and damaged ones are refused. */
#include "engine/wire.h"

#include "support/unit.h"

enum {
    RANKS = 4
};

static const struct stop route[] = {
    { .tag = UINT64_MAX, .order = UINT64_C(1) << 40, .rank = 1, .priority = -5, .descendants = 2 },
    { .tag = 2, .rank = 2, .descendants = 1 },
    { .tag = 3, .rank = 3 },
};
static const struct record header = {
    .kind = RECORD_HEADER,
    .envelope = { .channel = 6, .length = 5, .origin = 3 },
    .route = route,
    .payload = "hello",
};
static uint64_t packet[1024];

static bool survives(const struct record *record)
{
    struct record decoded;

    record_encode(record, packet);
    return record_decode(packet, record_size(record), RANKS, &decoded);
}

static void a_header_comes_back_whole(void **state)
{
    struct record decoded;

    (void)state;
    record_encode(&header, packet);
    assert_int_equal(record_size(&header) % 8, 0);
    assert_true(record_decode(packet, sizeof(packet), RANKS, &decoded));
    assert_int_equal(decoded.kind, RECORD_HEADER);
    assert_memory_equal(&decoded.envelope, &header.envelope, sizeof(header.envelope));
    assert_memory_equal(decoded.route, route, sizeof(route));
    assert_memory_equal(decoded.payload, "hello", 5);
}

static void a_record_cut_short_is_refused(void **state)
{
    struct record decoded;

    (void)state;
    record_encode(&header, packet);
    for (size_t length = 0; length < record_size(&header); length++)
        assert_false(record_decode(packet, length, RANKS, &decoded));
}

static void another_version_is_refused(void **state)
{
    struct record decoded;

    (void)state;
    assert_true(survives(&(struct record){ .kind = RECORD_NOTICE }));
    ((unsigned char *)packet)[0]++;
    assert_false(record_decode(packet, sizeof(packet), RANKS, &decoded));
}

static void inconsistent_headers_are_refused(void **state)
{
    struct stop stops[] = { route[0], route[1], route[2] };
    struct record record = header;

    (void)state;
    record.route = stops;
    assert_true(survives(&record));
    record.envelope.origin = RANKS;
    assert_false(survives(&record));
    record.envelope = header.envelope;
    record.envelope.mode = MODE_FLUSH + 1;
    assert_false(survives(&record));
    record.envelope = header.envelope;
    stops[1].rank = RANKS;
    assert_false(survives(&record));
    stops[1] = (struct stop){ .descendants = 2 };
    assert_false(survives(&record));
}

static void a_circle_goes_to_seats_only(void **state)
{
    struct seat circle[] = { { 7, 1, 0 }, { 8, 2, 0 } };
    struct stop stop = { .rank = 2, .seat = 2 };
    struct record record = { .kind = RECORD_HEADER,
                             .envelope = { .length = 2, .chunk_size = 1, .seats = 3 },
                             .route = &stop,
                             .circle = circle };
    struct record decoded;

    (void)state;
    record_encode(&record, packet);
    assert_true(record_decode(packet, record_size(&record), RANKS, &decoded));
    assert_memory_equal(decoded.circle, circle, sizeof(circle));
    stop.seat = 3;
    assert_false(survives(&record));
    stop.seat = 1;
    circle[1].rank = RANKS;
    assert_false(survives(&record));
    stop.seat = 0;
    record_encode(&record, packet);
    assert_true(record_decode(packet, record_size(&record), RANKS, &decoded));
    assert_null(decoded.circle);
}

static void a_notice_carries_a_small_chunk(void **state)
{
    struct record notice = { RECORD_NOTICE,
                             { .order = 5, .origin = 1, .payload_length = 5 },
                             .payload = "hello" };
    struct record decoded;

    (void)state;
    record_encode(&notice, packet);
    assert_true(record_decode(packet, record_size(&notice), RANKS, &decoded));
    assert_memory_equal(&decoded.reference, &notice.reference, sizeof(notice.reference));
    assert_memory_equal(decoded.payload, "hello", 5);
    assert_false(record_decode(packet, record_size(&notice) - 1, RANKS, &decoded));
}

static void chunks_cover_lengths_beyond_32_bits(void **state)
{
    struct envelope envelope = { .length = (UINT64_C(5) << 32) + 3, .chunk_size = 1 << 16 };

    (void)state;
    assert_int_equal(envelope_chunk_count(&envelope), (5 << 16) + 1);
    assert_int_equal(envelope_chunk_length(&envelope, (5 << 16) - 1), 1 << 16);
    assert_int_equal(envelope_chunk_length(&envelope, 5 << 16), 3);
    envelope.length -= 3;
    assert_int_equal(envelope_chunk_count(&envelope), 5 << 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_comes_back_whole),
        cmocka_unit_test(a_record_cut_short_is_refused),
        cmocka_unit_test(another_version_is_refused),
        cmocka_unit_test(inconsistent_headers_are_refused),
        cmocka_unit_test(a_circle_goes_to_seats_only),
        cmocka_unit_test(a_notice_carries_a_small_chunk),
        cmocka_unit_test(chunks_cover_lengths_beyond_32_bits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
