/* Option values as people type them. */
#include "util/options.h"

#include <stdlib.h>

#include "support/unit.h"

static struct options options;

static bool read_with(const char *name, const char *value)
{
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++)
        unsetenv(spec->name);
    setenv(name, value, 1);
    return options_read(&options);
}

static void a_blank_value_is_the_default(void **state)
{
    (void)state;
    assert_true(read_with("RAMIFY_TREE", " "));
    assert_int_equal(options.tree, RAMIFY_TREE_AUTO);
    assert_int_equal(options.chunk_size, 0);
    assert_false(options.stats);
    assert_true(options.raise_thread_level);
}

static void words_ignore_case_and_spaces(void **state)
{
    (void)state;
    assert_true(read_with("RAMIFY_TREE", " Binomial\n"));
    assert_int_equal(options.tree, RAMIFY_TREE_BINOMIAL);
    assert_true(read_with("RAMIFY_STATS", "YES"));
    assert_true(options.stats);
    assert_true(read_with("RAMIFY_RAISE_THREAD_LEVEL", "Off"));
    assert_false(options.raise_thread_level);
}

static void sizes_take_units(void **state)
{
    static const struct {
        const char *text;
        uint32_t bytes;
    } sizes[] = { { "1024", 1024 },      { "64k", 64 << 10 },    { "64M", 64 << 20 },
                  { "64MiB", 64 << 20 }, { "64 mb", 64 << 20 },  { "1.5MiB", 3 << 19 },
                  { "1G", 1 << 30 },     { "5000 bytes", 5000 }, { "Auto", 0 } };

    (void)state;
    for (int i = 0; i < COUNT(sizes); i++) {
        assert_true(read_with("RAMIFY_CHUNK_SIZE", sizes[i].text));
        assert_int_equal(options.chunk_size, sizes[i].bytes);
    }
}

static void times_and_rates_take_units(void **state)
{
    static const char *const rates[] = { "100Gbit/s", "100 gbit", "100Gbps",
                                         "100Gb/s",   "12.5GB/s", "100000mbit" };
    static const char *const times[] = { "1.5us", "1500 ns", "1.5µs", "0.0015MS" };

    (void)state;
    for (int i = 0; i < COUNT(rates); i++) {
        assert_true(read_with("RAMIFY_NETWORK_BANDWIDTH", rates[i]));
        assert_int_equal(options.links[LINK_NETWORK].bandwidth + 0.5, 12500000000);
    }
    assert_true(read_with("RAMIFY_HOST_BANDWIDTH", "2GiB/s"));
    assert_int_equal(options.links[LINK_HOST].bandwidth, UINT64_C(2) << 30);
    for (int i = 0; i < COUNT(times); i++) {
        assert_true(read_with("RAMIFY_HOST_LATENCY", times[i]));
        assert_int_equal(options.links[LINK_HOST].latency * 1e9 + 0.5, 1500);
    }
}

static void bad_values_fail(void **state)
{
    static const char *const sizes[] = { "0",   "1023", "-4096", "1.1G", "4294968320",
                                         "64X", "K",    "1e5",   "nan",  "64K 64K" };

    (void)state;
    for (int i = 0; i < COUNT(sizes); i++)
        assert_false(read_with("RAMIFY_CHUNK_SIZE", sizes[i]));
    assert_false(read_with("RAMIFY_TREE", "bin"));
    assert_false(read_with("RAMIFY_STATS", "2"));
    assert_false(read_with("RAMIFY_PROGRESS", "nobody"));
    assert_false(read_with("RAMIFY_NETWORK_LATENCY", "5"));
    assert_false(read_with("RAMIFY_NETWORK_LATENCY", "0us"));
    assert_false(read_with("RAMIFY_NETWORK_BANDWIDTH", "100G"));
    assert_false(read_with("RAMIFY_NETWORK_BANDWIDTH", "Gbit/s"));
}

static void printed_values_read_back(void **state)
{
    char text[OPTION_TEXT_SIZE], again[OPTION_TEXT_SIZE];

    (void)state;
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++) {
        struct options unusual = { .tree = RAMIFY_TREE_CHAIN,
                                   .chunk_size = 3 << 19,
                                   .links = { { 1.5e-6, 12.5e9 }, { 2e-3, 25e6 } },
                                   .early_limit = 3 << 20,
                                   .relay_limit = 5 << 10,
                                   .watchdog = 0.25,
                                   .stats = true,
                                   .link_stats = true };

        option_format(spec, &unusual, text);
        assert_string_not_equal(text, spec->fallback);
        assert_true(read_with(spec->name, text));
        option_format(spec, &options, again);
        assert_string_equal(again, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blank_value_is_the_default),
        cmocka_unit_test(words_ignore_case_and_spaces),
        cmocka_unit_test(sizes_take_units),
        cmocka_unit_test(times_and_rates_take_units),
        cmocka_unit_test(bad_values_fail),
        cmocka_unit_test(printed_values_read_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
