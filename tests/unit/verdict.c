/* What `ramify compare` makes of its runs. */
#include "tools/compare/verdict.h"

#include "support/unit.h"
#include "tools/compare/view.h"

#define RUNS(...) \
    ((struct samples){ { __VA_ARGS__ }, (int)(sizeof((double[]){ __VA_ARGS__ }) / sizeof(double)) })

static enum verdict judge(struct samples stock, struct samples ramify)
{
    return verdict_on((struct samples[]){ stock, ramify });
}

static void a_clear_difference_counts_both_ways(void **state)
{
    (void)state;
    assert_int_equal(judge(RUNS(10, 11, 12, 13), RUNS(7, 8, 9, 9.9)), VERDICT_FASTER);
    assert_int_equal(judge(RUNS(7, 8, 9, 9.9), RUNS(10, 11, 12, 13)), VERDICT_SLOWER);
    assert_int_equal(judge(RUNS(10, 11, 12), RUNS(5, 6, 7)), VERDICT_FASTER);
}

static void noise_is_no_difference(void **state)
{
    (void)state;
    assert_int_equal(judge(RUNS(10, 11, 12), RUNS(7, 8, 9.9)), VERDICT_NOISY);
    assert_int_equal(judge(RUNS(10, 14, 12, 13, 9), RUNS(8, 11, 9.5, 12.5, 10.5)), VERDICT_NOISY);
    assert_int_equal(judge(RUNS(100, 100, 100, 100), RUNS(99, 99, 99, 99)), VERDICT_CLOSE);
    assert_int_equal(judge(RUNS(0, 0, 0), RUNS(0, 0, 0)), VERDICT_CLOSE);
    assert_int_equal(judge(RUNS(10, 10, 10), RUNS(1, 1)), VERDICT_TOO_FEW);
}

static void a_cold_first_run_sways_nothing(void **state)
{
    (void)state;
    assert_int_equal(judge(RUNS(60, 10, 11, 10.4, 10.8), RUNS(10.2, 10.1, 10.9, 10.5, 10.6)),
                     VERDICT_NOISY);
    assert_int_equal(judge(RUNS(60, 10, 11, 10.4, 10.8), RUNS(8, 8.2, 8.1, 8.3, 8.4)),
                     VERDICT_FASTER);
}

/* Of all the ways to deal ten different times to two equal backends. */
static void chance_alone_seldom_gives_a_verdict(void **state)
{
    int deals = 0, verdicts = 0;

    (void)state;
    for (unsigned deal = 0; deal < 1 << 10; deal++) {
        struct samples sides[SIDES] = { 0 };

        if (__builtin_popcount(deal) != 5)
            continue;
        for (int i = 0; i < 10; i++) {
            struct samples *side = &sides[deal >> i & 1];

            side->values[side->count++] = 10 + i;
        }
        deals++;
        verdicts += verdict_on(sides) <= VERDICT_SLOWER;
    }
    assert_int_equal(deals, 252);
    assert_int_equal(verdicts, 8);
}

static bool add_run(struct results *results, enum side side, double seconds, const char *output)
{
    FILE *file = fmemopen((void *)output, strlen(output), "r");
    bool was_on_ramify = results_add(results, side, seconds, file);

    fclose(file);
    return was_on_ramify;
}

static void assert_view(const struct results *results, const char *expected)
{
    char text[2000] = "";
    FILE *file = fmemopen(text, sizeof(text), "w");

    view_print(file, results);
    fclose(file);
    assert_string_equal(text, expected);
}

/* Rank 1 starts twice. A context is no sign of the backend, and its bytes do not count. */
static void a_job_is_shown_side_by_side(void **state)
{
    static const char context[] = "[ramify] rank=0 sent_bytes=99999 direct_bytes=99999 starpu=0\n";
    static const char backend[] =
        "[1,0]<stderr>:[ramify] rank=0 sent_bytes=1024 direct_bytes=8192 starpu=1\n"
        "[ramify] rank=1 sent_bytes=1024 direct_bytes=0 starpu=1\n"
        "[ramify] rank=1 sent_bytes=1024 direct_bytes=0 starpu=1\n"
        "[ramify] rank=1 sent_bytes=99999 direct_bytes=0 starpu=0\n";
    static struct results results;

    (void)state;
    for (int run = 0; run < 3; run++) {
        assert_false(add_run(&results, SIDE_STOCK, 3.9 + run / 10.0, context));
        assert_true(add_run(&results, SIDE_RAMIFY, 5.1 - run / 10.0, backend));
    }
    assert_view(
        &results,
        "median (range)                        stock                   Ramify   Ramify/stock\n"
        "time                     4.00 s (3.90-4.10)       5.00 s (4.90-5.10)           1.25\n"
        "busiest sender                        8 KiB                    2 KiB           0.25\n"
        "\n"
        "Ramify is slower: the job takes 25% more time than on stock.\n");
    results_destroy(&results);
}

static void a_benchmark_is_shown_by_rows(void **state)
{
    static struct results results;

    (void)state;
    for (int run = 0; run < 3; run++) {
        add_run(&results, SIDE_STOCK, 1,
                BENCH_ROW_LABEL "2e-06 s auto 64\n" BENCH_ROW_LABEL "0.5 s auto 4MiB\n");
        add_run(&results, SIDE_RAMIFY, 1,
                BENCH_TITLE_LABEL "multicast\n" BENCH_ROW_LABEL "2e-06 s auto 64\n" BENCH_ROW_LABEL
                                  "0.05 s auto 4MiB\n" BENCH_ROW_LABEL "1 s auto 64MiB\n"
                                  "[ramify] rank=0 sent_bytes=0 direct_bytes=0 starpu=1\n");
    }
    assert_view(
        &results,
        "multicast\n\n"
        "median (range)                        stock                   Ramify   Ramify/stock\n"
        "auto 64                 2.00 us (2.00-2.00)      2.00 us (2.00-2.00)           1.00"
        "  no difference\n"
        "auto 4MiB                  500 ms (500-500)      50.0 ms (50.0-50.0)           0.10"
        "  faster\n"
        "auto 64MiB                                -       1.00 s (1.00-1.00)              -"
        "  too few runs\n"
        "busiest sender                          0 B                      0 B              -\n"
        "\n"
        "Ramify is faster in 1 row, slower in 0, and shows no difference in 1.\n");
    results_destroy(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clear_difference_counts_both_ways),
        cmocka_unit_test(noise_is_no_difference),
        cmocka_unit_test(a_cold_first_run_sways_nothing),
        cmocka_unit_test(chance_alone_seldom_gives_a_verdict),
        cmocka_unit_test(a_job_is_shown_side_by_side),
        cmocka_unit_test(a_benchmark_is_shown_by_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
