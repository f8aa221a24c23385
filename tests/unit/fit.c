/* Clock fitting, against simulated clocks whose truth is known. */
#include "clock/fit.h"

#include <math.h>

#include "support/unit.h"

enum {
    DEPTH = 6
};

static const double rounding = 1e-9;

struct truth {
    double offset, skew;
};

static double between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * draw(seed, 1000001) / 1e6;
}

static double reading(struct truth clock, double time)
{
    return clock.offset + time * (1 + clock.skew);
}

/* Often all of the delay lies on one leg, which is the worst case. */
static struct fit round_trip(uint64_t *seed, struct truth child, struct truth parent, double time)
{
    double out = draw(seed, 2) * between(seed, 0, 1e-3);
    double back = draw(seed, 2) * between(seed, 0, 1e-3);

    return fit_round_trip(reading(child, time - out), reading(parent, time),
                          reading(child, time + back));
}

static void known_answers(void **state)
{
    struct fit first = fit_round_trip(99.75, 10, 100.25);
    struct fit fit = fit_skew(first, fit_round_trip(111.75, 18, 112.25));

    (void)state;
    assert_true(first.local == 100 && first.uncertainty == 0.25 && first.skew == 0);
    assert_true(fit.skew == 0.5 && fit.skew_uncertainty == 0.0625);
    assert_true(fit_to_local(fit, 20) == 115 && fit_to_reference(fit, 115) == 20);
}

static void noise_is_not_taken_for_skew(void **state)
{
    struct fit first = fit_round_trip(0, 1, 2);
    struct fit fit = fit_skew(first, fit_round_trip(5, 5, 7));

    (void)state;
    assert_true(fit.skew == 0 && fit.skew_uncertainty == 0.75);
    assert_true(fit_skew(first, first).skew == 0);
}

static void the_truth_stays_within_tight_bounds_down_a_tree(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < 20000; trial++) {
        uint64_t seed = trial;
        struct truth parent = { 0, 0 };
        struct fit fit = { .reference = 10, .local = 10 };
        double scale = trial % 2 == 0 ? 0.2 : 1e-4;

        for (int depth = 1; depth <= DEPTH; depth++) {
            struct truth child = { between(&seed, -1e4, 1e4), between(&seed, -scale, scale) };
            struct fit first = round_trip(&seed, child, parent, between(&seed, 0, 1));
            struct fit latest = round_trip(&seed, child, parent, between(&seed, 9, 11));

            fit = fit_compose(fit_skew(first, latest), fit);
            assert_true(fabs(fit.local - reading(child, 10)) <= fit.uncertainty + rounding);
            assert_true(fabs(fit.skew - child.skew) <= fit.skew_uncertainty + rounding);
            assert_true(fit.uncertainty < depth * 3e-3 && fit.skew_uncertainty < depth * 1e-3);
            parent = child;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_answers),
        cmocka_unit_test(noise_is_not_taken_for_skew),
        cmocka_unit_test(the_truth_stays_within_tight_bounds_down_a_tree),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
