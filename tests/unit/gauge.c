/* What is learnt from slow confirmations, on a clock that the test sets. */
#include "schedule/gauge.h"

#include "support/unit.h"

enum {
    CHUNK_BYTES = 16000,
    SLOW_RATE = 4000000, /* a chunk in each time slice */
};

static struct gauge after_slow_chunks(enum link_class link_class, struct link_model fixed)
{
    const double interval = (double)CHUNK_BYTES / SLOW_RATE;
    struct gauge gauge = gauge_start(link_class, fixed);

    gauge_note_start(&gauge, 0);
    for (int i = 0; i < 1000; i++)
        gauge_note_chunk(&gauge, i * interval, (i + 1) * interval, CHUNK_BYTES, CHUNK_BYTES);
    return gauge;
}

static void assert_rate(struct gauge gauge, uint64_t rate)
{
    assert_in_range((uint64_t)gauge_model(&gauge).bandwidth, rate - rate / 20, rate + rate / 20);
    assert_in_range((uint64_t)gauge_pace(&gauge), rate - rate / 20, rate + rate / 20);
}

static void a_slow_network_is_believed(void **state)
{
    (void)state;
    assert_rate(after_slow_chunks(LINK_NETWORK, (struct link_model){ 0 }), SLOW_RATE);
}

static void slow_memory_is_not(void **state)
{
    (void)state;
    assert_rate(after_slow_chunks(LINK_HOST, (struct link_model){ 0 }), 1000000000);
}

static void long_trips_within_a_host_do_not_widen_the_window(void **state)
{
    struct gauge gauge = after_slow_chunks(LINK_HOST, (struct link_model){ 0 });

    (void)state;
    for (int i = 0; i < GAUGE_TRIPS; i++)
        gauge_note_trip(&gauge, (double)CHUNK_BYTES / SLOW_RATE);
    assert_in_range((uint64_t)gauge_trip_bytes(&gauge), CHUNK_BYTES / 2, 2 * CHUNK_BYTES);
}

static void a_fixed_bandwidth_holds_even_within_a_host(void **state)
{
    (void)state;
    assert_rate(after_slow_chunks(LINK_HOST, (struct link_model){ .bandwidth = 1e5 }), 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_network_is_believed),
        cmocka_unit_test(slow_memory_is_not),
        cmocka_unit_test(long_trips_within_a_host_do_not_widen_the_window),
        cmocka_unit_test(a_fixed_bandwidth_holds_even_within_a_host),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
