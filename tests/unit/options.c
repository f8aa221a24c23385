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
                  { "1G", 1 << 30 },     { "5000 bytes", 5000 }, { "Auto", 0 },
                  { "1e5", 100000 },     { "64Mi", 64 << 20 } };

    (void)state;
    for (int i = 0; i < COUNT(sizes); i++) {
        assert_true(read_with("RAMIFY_CHUNK_SIZE", sizes[i].text));
        assert_int_equal(options.chunk_size, sizes[i].bytes);
    }
}

static void rates_are_bits_or_bytes_as_typed(void **state)
{
    static const char *const rates[] = {
        "100Gbit/s", "100 gbit",   "100GBIT/S",    "100Gbps",  "100gbps",
        "100Gb/s",   "100000mbit", "1e11bit/s",    "12.5GB/s", "12.5GBps",
        "12.5GB/S",  "12.5GB/sec", "12.5 gbyte/s",
    };

    (void)state;
    for (int i = 0; i < COUNT(rates); i++) {
        assert_true(read_with("RAMIFY_NETWORK_BANDWIDTH", rates[i]));
        assert_int_equal(options.links[LINK_NETWORK].bandwidth + 0.5, 12500000000);
    }
    assert_true(read_with("RAMIFY_HOST_BANDWIDTH", "2GiB/s"));
    assert_int_equal(options.links[LINK_HOST].bandwidth, UINT64_C(2) << 30);
}

static void ambiguous_rates_are_refused_with_both_meanings(void **state)
{
    static const char *const rates[] = { "100G", "100 g", "100G/s", "100GBPS", "100gb/s", "100gb" };
    char meanings[MEANINGS_TEXT_SIZE];

    (void)state;
    for (int i = 0; i < COUNT(rates); i++) {
        assert_false(read_with("RAMIFY_NETWORK_BANDWIDTH", rates[i]));
        assert_true(rate_is_ambiguous(rates[i], meanings));
        assert_string_equal(meanings, "100Gbit/s (bits) or 100GB/s (bytes)");
    }
    assert_true(rate_is_ambiguous("1e9", meanings));
    assert_string_equal(meanings, "1e9bit/s (bits) or 1e9B/s (bytes)");
    assert_true(rate_is_ambiguous("2mib/s", meanings));
    assert_string_equal(meanings, "2Mibit/s (bits) or 2MiB/s (bytes)");
    assert_false(rate_is_ambiguous("100GHz", meanings));
}

static void times_take_units(void **state)
{
    static const struct {
        const char *text;
        uint64_t nanoseconds;
    } latencies[] = { { "1.5us", 1500 },    { "1500 ns", 1500 },  { "1.5\u00b5s", 1500 },
                      { "0.0015MS", 1500 }, { "2usec", 2000 },    { "1.5e-6s", 1500 },
                      { "2\u03bcs", 2000 }, { "1E+3 nsec", 1000 } };
    static const struct {
        const char *text;
        int seconds;
    } periods[] = { { "5min", 300 }, { "5m", 300 },  { "1h", 3600 },
                    { "60sec", 60 }, { "60", 60 },   { "1.5 Hours", 5400 },
                    { "no", 0 },     { "False", 0 }, { "0", 0 } };

    (void)state;
    for (int i = 0; i < COUNT(latencies); i++) {
        assert_true(read_with("RAMIFY_HOST_LATENCY", latencies[i].text));
        assert_int_equal(options.links[LINK_HOST].latency * 1e9 + 0.5, latencies[i].nanoseconds);
    }
    for (int i = 0; i < COUNT(periods); i++) {
        assert_true(read_with("RAMIFY_WATCHDOG", periods[i].text));
        assert_true(options.watchdog == periods[i].seconds);
    }
}

static void bad_values_fail(void **state)
{
    static const char *const sizes[] = { "0",   "1023", "-4096", "1.1G", "4294968320",
                                         "64X", "K",    "1e",    "nan",  "64K 64K" };

    (void)state;
    for (int i = 0; i < COUNT(sizes); i++)
        assert_false(read_with("RAMIFY_CHUNK_SIZE", sizes[i]));
    assert_false(read_with("RAMIFY_TREE", "bin"));
    assert_false(read_with("RAMIFY_STATS", "2"));
    assert_false(read_with("RAMIFY_PROGRESS", "nobody"));
    assert_false(read_with("RAMIFY_NETWORK_LATENCY", "5"));
    assert_false(read_with("RAMIFY_NETWORK_LATENCY", "0us"));
    assert_false(read_with("RAMIFY_NETWORK_LATENCY", "1,5us"));
    assert_false(read_with("RAMIFY_WATCHDOG", "1e99999999999999999999s"));
    assert_false(read_with("RAMIFY_WATCHDOG", "5m|min"));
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
                                   .switches = "n[1-2];n3",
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
        cmocka_unit_test(rates_are_bits_or_bytes_as_typed),
        cmocka_unit_test(ambiguous_rates_are_refused_with_both_meanings),
        cmocka_unit_test(times_take_units),
        cmocka_unit_test(bad_values_fail),
        cmocka_unit_test(printed_values_read_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
