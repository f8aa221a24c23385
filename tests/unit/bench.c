/* The benchmarks' arithmetic. */
#include <stdlib.h>

#include "tools/bench/payload.h"
#include "tools/bench/peers.h"
#include "tools/bench/sizes.h"
#include "tools/bench/statistics.h"

#include "support/unit.h"

enum {
    MAX_RANKS = 20
};

static void summaries(void **state)
{
    struct summary odd = summarise((double[]){ 9, 1, 100, 3, 4 }, 5);
    struct summary even = summarise((double[]){ 8, 0, 4, 12 }, 4);
    struct summary one = summarise((double[]){ 7 }, 1);

    (void)state;
    assert_true(odd.minimum == 1 && odd.median == 4 && odd.spread == 6);
    assert_true(even.minimum == 0 && even.median == 6 && even.spread == 6);
    assert_true(one.minimum == 7 && one.median == 7 && one.spread == 0);
}

static void sweeps(void **state)
{
    static const char *const bad[] = { "", "8,", "0", "8:", "2:1", "1:2:3", "2G", "1:1M" };
    static const size_t mixed[] = { 1024, 1, 3, 7, 15 }, slow[] = { 1, 2, 3, 4, 6, 9 };
    static struct sizes sizes;

    (void)state;
    assert_null(sizes_expand("1K,1:30", 2, 1, &sizes));
    assert_int_equal(sizes.count, COUNT(mixed));
    assert_memory_equal(sizes.bytes, mixed, sizeof(mixed));
    assert_null(sizes_expand("1:9", 1.5, 0, &sizes));
    assert_int_equal(sizes.count, COUNT(slow));
    assert_memory_equal(sizes.bytes, slow, sizeof(slow));
    for (int i = 0; i < COUNT(bad); i++)
        assert_non_null(sizes_expand(bad[i], 1, 1, &sizes));
}

static void orders(void **state)
{
    int *forward = line_up(MAX_RANKS, ORDER_FORWARD, 0);
    int *reversed = line_up(MAX_RANKS, ORDER_REVERSED, 0);
    int *shuffled = line_up(MAX_RANKS, ORDER_SHUFFLED, 0);
    int *other = line_up(MAX_RANKS, ORDER_SHUFFLED, 1), seen[MAX_RANKS] = { 0 };

    (void)state;
    for (int i = 0; i < MAX_RANKS; i++) {
        assert_int_equal(forward[i], i);
        assert_int_equal(reversed[i], MAX_RANKS - 1 - i);
        assert_int_equal(seen[shuffled[i]]++, 0);
    }
    assert_memory_not_equal(shuffled, forward, sizeof(seen));
    assert_memory_not_equal(shuffled, other, sizeof(seen));
    free(forward);
    free(reversed);
    free(shuffled);
    free(other);
}

static void check_links(int ranks, enum pattern pattern, int expected)
{
    int *line = line_up(ranks, ORDER_SHUFFLED, (uint64_t)ranks), sent = 0, received = 0;

    for (int rank = 0; rank < ranks; rank++) {
        struct peers peers = peers_of(rank, line, ranks, pattern);

        for (int i = 0; i < peers.target_count; i++, sent++) {
            assert_int_not_equal(peers.targets[i], rank);
            assert_int_equal(peers_of(peers.targets[i], line, ranks, pattern).source, rank);
        }
        received += peers.source != NOBODY;
    }
    assert_int_equal(sent, expected);
    assert_int_equal(received, expected);
    free(line);
}

static void both_ends_agree_on_every_link(void **state)
{
    (void)state;
    for (int ranks = 2; ranks <= MAX_RANKS; ranks++) {
        check_links(ranks, PATTERN_RING, ranks);
        check_links(ranks, PATTERN_STAR, ranks - 1);
        if (ranks % 2 == 0)
            check_links(ranks, PATTERN_PAIRS, ranks / 2);
    }
}

static void check_neighbourhoods(int ranks, int count)
{
    int *line = line_up(ranks, ORDER_SHUFFLED, 3);
    int sent[MAX_RANKS][MAX_RANKS] = { { 0 } }, expected[MAX_RANKS][MAX_RANKS] = { { 0 } };

    for (int rank = 0; rank < ranks; rank++) {
        struct neighbourhood around = neighbourhood_of(rank, line, ranks, count, 5);

        for (int i = 0; i < count; i++) {
            sent[rank][around.targets[i]]++;
            expected[around.sources[i]][rank]++;
            assert_true(i == 0 || around.sources[i - 1] < around.sources[i]);
        }
        assert_int_equal(sent[rank][rank], count == ranks);
        neighbourhood_free(&around);
    }
    assert_memory_equal(sent, expected, sizeof(sent));
    free(line);
}

static void neighbours_are_distinct_and_expected(void **state)
{
    (void)state;
    for (int ranks = 1; ranks <= MAX_RANKS; ranks++)
        for (int count = 0; count <= ranks; count++)
            check_neighbourhoods(ranks, count);
}

static void a_spoilt_payload_has_no_right_byte(void **state)
{
    unsigned char right[21], wrong[sizeof(right)];

    (void)state;
    payload_fill(right, sizeof(right), 5);
    payload_spoil(wrong, sizeof(wrong), 5);
    for (size_t i = 0; i < sizeof(right); i++)
        assert_int_not_equal(right[i], wrong[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries),
        cmocka_unit_test(sweeps),
        cmocka_unit_test(orders),
        cmocka_unit_test(both_ends_agree_on_every_link),
        cmocka_unit_test(neighbours_are_distinct_and_expected),
        cmocka_unit_test(a_spoilt_payload_has_no_right_byte),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
