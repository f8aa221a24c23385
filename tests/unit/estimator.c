/* What is learnt of a link, and what is not held against it. */
#include "schedule/estimator.h"

#include "support/unit.h"

static const double mebibyte = 1 << 20, time_slice = 4e-3;
static const struct link_model slow = { 2e-4, 25e6 }, fast = { 2e-6, 12.5e9 };

static struct estimator start(struct link_model measured, double poll_gap)
{
    struct estimator estimator = estimator_start(LINK_NETWORK, (struct link_model){ 0 }, measured);

    for (int i = 0; i < 100; i++)
        estimator_note_poll_gap(&estimator, poll_gap);
    return estimator;
}

static void deliver(struct estimator *estimator, double rate)
{
    estimator_note_delivery(estimator, mebibyte, mebibyte / rate);
}

static void assert_near(double value, double expected)
{
    assert_true(value > 0.99 * expected && value < 1.01 * expected);
}

static void a_link_is_fast_until_it_is_measured(void **state)
{
    struct estimator estimator = start((struct link_model){ 0 }, time_slice);

    (void)state;
    deliver(&estimator, slow.bandwidth);
    assert_true(estimator.model.bandwidth > 3e9);
    assert_near(start(slow, time_slice).model.bandwidth, slow.bandwidth);
    assert_near(start(slow, time_slice).model.latency, slow.latency);
}

static void a_busy_peer_does_not_look_like_a_slow_link(void **state)
{
    struct estimator estimator = start(fast, 1e-6);

    (void)state;
    for (int i = 0; i < 20; i++) {
        estimator_note_peer(&estimator, time_slice);
        deliver(&estimator, mebibyte / (2 * time_slice));
    }
    assert_memory_equal(&estimator.model, &fast, sizeof(fast));
    assert_near(estimator_attention(&estimator), time_slice);
}

static void samples_can_only_raise_the_rate(void **state)
{
    struct estimator estimator = start(slow, 1e-6);

    (void)state;
    deliver(&estimator, 1e9);
    for (int i = 0; i < 1000; i++)
        deliver(&estimator, 1e6);
    assert_near(estimator.model.bandwidth, 1e9);
}

static void attention_is_set_by_the_long_gaps(void **state)
{
    struct estimator estimator = start(fast, time_slice);

    (void)state;
    for (int i = 0; i < 100000; i++)
        estimator_note_poll_gap(&estimator, i % 100 == 0 ? time_slice : 1e-7);
    assert_near(estimator_attention(&estimator), time_slice);
}

static void what_is_fixed_holds_and_the_rest_is_measured(void **state)
{
    struct estimator estimator = estimator_start(LINK_NETWORK, (struct link_model){ 0, 1e5 }, slow);

    (void)state;
    deliver(&estimator, fast.bandwidth);
    assert_near(estimator.model.bandwidth, 1e5);
    assert_near(estimator.model.latency, slow.latency);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_is_fast_until_it_is_measured),
        cmocka_unit_test(a_busy_peer_does_not_look_like_a_slow_link),
        cmocka_unit_test(samples_can_only_raise_the_rate),
        cmocka_unit_test(attention_is_set_by_the_long_gaps),
        cmocka_unit_test(what_is_fixed_holds_and_the_rest_is_measured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
