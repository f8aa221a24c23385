/* Sizes and times as people type them. */
#include "util/quantity.h"

#include "support/unit.h"

static void sizes(void **state)
{
    static const struct {
        const char *typed, *formatted;
        uint64_t bytes;
    } cases[] = {
        { "0", "0", 0 },           { "1025 bytes", "1025", 1025 },
        { "64k", "64KiB", 65536 }, { "1.5 MiB", "1536KiB", 1572864 },
        { ".7K", "717", 717 },     { "4096GB", "4096GiB", UINT64_C(1) << 42 },
    };
    char text[BYTES_TEXT_SIZE];
    uint64_t bytes;

    (void)state;
    for (int i = 0; i < COUNT(cases); i++) {
        assert_true(parse_bytes(cases[i].typed, &bytes));
        assert_int_equal(bytes, cases[i].bytes);
        format_bytes(bytes, text);
        assert_string_equal(text, cases[i].formatted);
    }
}

static void what_is_no_size(void **state)
{
    static const char *const cases[] = { "",    "K",      ".",
                                         "-1",  "1e999",  "0x10",
                                         "nan", "4 Mbit", "9999999999999G" };
    uint64_t bytes = 5;

    (void)state;
    for (int i = 0; i < COUNT(cases); i++)
        assert_false(parse_bytes(cases[i], &bytes));
    assert_int_equal(bytes, 5);
}

static void times(void **state)
{
    double seconds;

    (void)state;
    assert_true(parse_seconds("2.5s", &seconds) && seconds == 2.5);
    assert_true(parse_seconds("20 ms", &seconds) && seconds == 20 * 1e-3);
    assert_true(parse_seconds("500us", &seconds) && seconds == 500 * 1e-6);
    assert_true(parse_seconds("0", &seconds) && seconds == 0);
    assert_false(parse_seconds("20", &seconds));
}

static void rounding(void **state)
{
    (void)state;
    assert_string_equal(rounded_bytes(0).text, "0 B");
    assert_string_equal(rounded_bytes(1023).text, "1023 B");
    assert_string_equal(rounded_bytes(1536).text, "1.5 KiB");
    assert_string_equal(rounded_bytes((1 << 20) - 1).text, "1 MiB");
    assert_string_equal(rounded_bytes((224 << 20) + (400 << 10)).text, "224 MiB");
    assert_string_equal(rounded_bytes(UINT64_MAX).text, "16 EiB");
    assert_string_equal(rounded_seconds(37.24e-3).text, "37.2 ms");
    assert_string_equal(rounded_seconds(999.9e-6).text, "1 ms");
    assert_string_equal(rounded_seconds(86400).text, "86400 s");
    assert_string_equal(rounded_rate(12.5e9).text, "100 Gbit/s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes),
        cmocka_unit_test(what_is_no_size),
        cmocka_unit_test(times),
        cmocka_unit_test(rounding),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
