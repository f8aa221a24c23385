/* When an idle progress thread spins, yields and naps, on a clock that the test sets. */
#include "progress/backoff.h"

#include "support/unit.h"

static const int64_t MICROSECOND = 1000, SECOND = 1000000000;

/* How long the nap would be after this much silence; 0 if there is none. */
static int64_t nap_after(int64_t silence, bool own_core, bool in_transit)
{
    struct backoff backoff = { .own_core = own_core };
    struct timespec deadline;

    assert_int_not_equal(backoff_next(&backoff, 0, in_transit, &deadline), BACKOFF_NAP);
    if (backoff_next(&backoff, silence, in_transit, &deadline) != BACKOFF_NAP)
        return 0;
    return deadline.tv_sec * SECOND + deadline.tv_nsec - silence;
}

static void on_a_shared_core_naps_grow_up_to_a_limit(void **state)
{
    (void)state;
    assert_int_equal(nap_after(10 * MICROSECOND, false, false), 0);
    assert_in_range(nap_after(200 * MICROSECOND, false, false), 1,
                    nap_after(2000 * MICROSECOND, false, false) - 1);
    assert_int_equal(nap_after(3600 * SECOND, false, false), 1000 * MICROSECOND);
    assert_int_equal(nap_after(3600 * SECOND, false, true), 200 * MICROSECOND);
}

static void it_keeps_polling_while_a_large_message_moves(void **state)
{
    (void)state;
    assert_int_equal(nap_after(2000 * MICROSECOND, false, true), 0);
}

static void on_its_own_core_it_naps_only_after_long(void **state)
{
    (void)state;
    assert_int_equal(nap_after(SECOND / 2, true, false), 0);
    assert_int_equal(nap_after(3600 * SECOND, true, true), 0);
    assert_int_not_equal(nap_after(3600 * SECOND, true, false), 0);
}

static void activity_ends_the_naps(void **state)
{
    struct backoff backoff = { 0 };
    struct timespec deadline;

    (void)state;
    backoff_next(&backoff, 0, false, &deadline);
    assert_int_equal(backoff_next(&backoff, SECOND, false, &deadline), BACKOFF_NAP);
    backoff_reset(&backoff);
    assert_int_equal(backoff_next(&backoff, 2 * SECOND, false, &deadline), BACKOFF_YIELD);
}

static const int64_t SLICE = 3000 * MICROSECOND;

/* Yields as often as the record allows for a second, losing a slice each time. Returns the loss. */
static int64_t lose_slices(struct yield_record *record, int64_t *now)
{
    int64_t lost = 0;

    for (int64_t end = *now + SECOND; *now < end; *now += 10 * MICROSECOND) {
        if (yield_is_cheap(record, *now)) {
            yield_note(record, *now, *now + SLICE);
            *now += SLICE;
            lost += SLICE;
        }
    }
    return lost;
}

static void beside_a_busy_thread_naps_replace_yields(void **state)
{
    struct backoff backoff = { 0 };
    struct timespec deadline;
    int64_t now = SECOND;

    (void)state;
    assert_in_range(lose_slices(&backoff.yields, &now), SLICE, SECOND / 20);
    assert_int_equal(backoff_next(&backoff, now, true, &deadline), BACKOFF_NAP);
    assert_in_range(deadline.tv_sec * SECOND + deadline.tv_nsec - now, 1, 20 * MICROSECOND);
    backoff_reset(&backoff);
    assert_int_equal(backoff_next(&backoff, now + SECOND, true, &deadline), BACKOFF_YIELD);
}

/* How long yields are shunned after a hundred in a row that cost this much. */
static int64_t shunning_after_many(int64_t cost)
{
    struct yield_record record = { 0 };
    int64_t end = 0;

    for (int i = 0; i < 100; i++) {
        end = record.shunned_until + cost;
        yield_note(&record, record.shunned_until, end);
    }
    return record.shunned_until - end;
}

static void the_time_without_yields_levels_off(void **state)
{
    (void)state;
    assert_int_equal(shunning_after_many(SLICE), 63 * SLICE);
    assert_int_equal(shunning_after_many(SECOND / 10), SECOND / 4);
}

static void short_yields_and_rare_long_ones_change_nothing(void **state)
{
    struct yield_record record = { 0 };
    int64_t now = SECOND;

    (void)state;
    for (int i = 0; i < 10000; i++) {
        int64_t cost = i % 1000 == 0 ? SLICE : 50 * MICROSECOND;

        yield_note(&record, now, now + cost);
        now += cost;
        assert_true(yield_is_cheap(&record, now));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_a_shared_core_naps_grow_up_to_a_limit),
        cmocka_unit_test(it_keeps_polling_while_a_large_message_moves),
        cmocka_unit_test(on_its_own_core_it_naps_only_after_long),
        cmocka_unit_test(activity_ends_the_naps),
        cmocka_unit_test(beside_a_busy_thread_naps_replace_yields),
        cmocka_unit_test(the_time_without_yields_levels_off),
        cmocka_unit_test(short_yields_and_rare_long_ones_change_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
