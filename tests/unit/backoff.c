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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_a_shared_core_naps_grow_up_to_a_limit),
        cmocka_unit_test(on_its_own_core_it_naps_only_after_long),
        cmocka_unit_test(activity_ends_the_naps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
