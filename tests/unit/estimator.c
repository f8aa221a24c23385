/* What is learnt of a link, and what is not held against it. */
#include "schedule/estimator.h"

#include "support/unit.h"

static const double mebibyte = 1 << 20, slow_rate = 25e6, time_slice = 4e-3;

static struct estimator start(enum link_class link_class, double poll_gap)
{
    struct estimator estimator = estimator_start(link_class, (struct link_model){ 0 });

    for (int i = 0; i < 100; i++)
        estimator_note_poll_gap(&estimator, poll_gap);
    return estimator;
}

/* A mebibyte that enters the link at once. */
static void deliver(struct estimator *estimator, double rate)
{
    estimator_note_delivery(estimator, mebibyte, mebibyte / rate, mebibyte / rate);
}

static void assert_near(double value, double expected)
{
    assert_true(value > 0.99 * expected && value < 1.01 * expected);
}

static bool is_taken_for_fast(const struct estimator *estimator)
{
    return estimator_model(estimator).bandwidth > 3e9;
}

static void a_slow_network_is_believed_even_by_busy_ranks(void **state)
{
    struct estimator estimator = start(LINK_NETWORK, time_slice);

    (void)state;
    assert_true(is_taken_for_fast(&estimator) && estimator_known_rate(&estimator) == 0);
    deliver(&estimator, slow_rate);
    assert_near(estimator_model(&estimator).bandwidth, slow_rate);
    assert_near(estimator_capacity(&estimator), slow_rate);
}

static void slow_memory_is_not(void **state)
{
    struct estimator estimator = start(LINK_HOST, 1e-6);

    (void)state;
    deliver(&estimator, slow_rate);
    assert_near(estimator_model(&estimator).bandwidth, LINK_SLOWEST_MEMORY);
}

static void a_busy_peer_does_not_look_like_a_slow_link(void **state)
{
    struct estimator estimator = start(LINK_NETWORK, 1e-6);

    (void)state;
    for (int i = 0; i < 20; i++)
        estimator_note_peer(&estimator, 0, time_slice);
    deliver(&estimator, mebibyte / (2 * time_slice));
    assert_true(is_taken_for_fast(&estimator));
    assert_near(estimator_attention(&estimator), time_slice);
}

static void later_samples_cannot_lower_the_rate(void **state)
{
    struct estimator estimator = start(LINK_NETWORK, 1e-6);

    (void)state;
    deliver(&estimator, 1e9);
    for (int i = 0; i < 1000; i++)
        deliver(&estimator, 1e6);
    assert_near(estimator_model(&estimator).bandwidth, 1e9);
}

static void a_stalled_first_peer_is_forgotten(void **state)
{
    struct estimator estimator = start(LINK_NETWORK, time_slice);

    (void)state;
    deliver(&estimator, 1e6);
    deliver(&estimator, mebibyte / time_slice);
    assert_true(is_taken_for_fast(&estimator));
}

static void a_rank_that_has_not_sent_takes_its_peers_word(void **state)
{
    struct estimator estimator = start(LINK_NETWORK, 1e-6);

    (void)state;
    estimator_note_peer(&estimator, slow_rate, 0);
    assert_near(estimator_model(&estimator).bandwidth, slow_rate);
    assert_true(estimator_capacity(&estimator) == 0);
    deliver(&estimator, slow_rate / 4);
    assert_near(estimator_model(&estimator).bandwidth, slow_rate / 4);
}

static void attention_is_set_by_the_long_gaps(void **state)
{
    struct estimator estimator = start(LINK_NETWORK, time_slice);

    (void)state;
    for (int i = 0; i < 100000; i++)
        estimator_note_poll_gap(&estimator, i % 100 == 0 ? time_slice : 1e-7);
    assert_near(estimator_attention(&estimator), time_slice);
}

static void a_fixed_bandwidth_holds_even_within_a_host(void **state)
{
    struct estimator estimator = estimator_start(LINK_HOST, (struct link_model){ 0, 1e5 });

    (void)state;
    deliver(&estimator, slow_rate);
    assert_near(estimator_model(&estimator).bandwidth, 1e5);
    assert_near(estimator_known_rate(&estimator), 1e5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_network_is_believed_even_by_busy_ranks),
        cmocka_unit_test(slow_memory_is_not),
        cmocka_unit_test(a_busy_peer_does_not_look_like_a_slow_link),
        cmocka_unit_test(later_samples_cannot_lower_the_rate),
        cmocka_unit_test(a_stalled_first_peer_is_forgotten),
        cmocka_unit_test(a_rank_that_has_not_sent_takes_its_peers_word),
        cmocka_unit_test(attention_is_set_by_the_long_gaps),
        cmocka_unit_test(a_fixed_bandwidth_holds_even_within_a_host),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
