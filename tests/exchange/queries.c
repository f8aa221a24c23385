/* What the wait for a known sender costs, in simulated time. Rank 0 waits for rank 1. */
#include "exchange/exchanger.h"
#include "support/cluster.h"
#include "support/unit.h"

enum {
    WAITER,
    SENDER,
    RANKS,
};

struct pair {
    struct cluster *cluster;
    struct exchanger *exchangers[RANKS];
    struct exchange exchanges[RANKS];
    bool completed[RANKS];
};

static int set_up(void **state)
{
    static struct pair pair;

    pair = (struct pair){ .cluster = cluster_create(
                              RANKS, 1, (struct engine_setup){ .peers_listen = true }) };
    for (int rank = 0; rank < RANKS; rank++) {
        pair.exchangers[rank] = exchanger_create(pair.cluster->nodes[rank].engine);
        pair.exchanges[rank] = exchange_empty(rank, RANKS, true);
    }
    exchange_expect(&pair.exchanges[WAITER], __func__, SENDER, 1);
    *state = &pair;
    return 0;
}

static int tear_down(void **state)
{
    struct pair *pair = *state;

    for (int rank = 0; rank < RANKS; rank++) {
        exchange_clear(&pair->exchanges[rank]);
        exchanger_destroy(pair->exchangers[rank]);
    }
    cluster_destroy(pair->cluster);
    return 0;
}

static void note_completion(void *completed)
{
    *(bool *)completed = true;
}

static void start(struct pair *pair, int rank)
{
    if (rank == SENDER)
        exchange_add(&pair->exchanges[rank], __func__,
                     (struct parcel){ .rank = WAITER, .data = "x", .length = 1, .count = 1 });
    exchanger_start(pair->exchangers[rank], &(struct space){ 0 }, &pair->exchanges[rank],
                    (struct completion){ note_completion, &pair->completed[rank] });
}

static void run_for(struct pair *pair, int milliseconds)
{
    enum {
        STEPS = 20
    }; /* in a millisecond */

    for (int step = 0; step < milliseconds * STEPS; step++) {
        network_skip(pair->cluster->network, 1e-3 / STEPS);
        for (int rank = 0; rank < RANKS; rank++) {
            engine_advance(pair->cluster->nodes[rank].engine);
            exchanger_advance(pair->exchangers[rank]);
        }
    }
}

static void start_apart(struct pair *pair, int milliseconds)
{
    start(pair, WAITER);
    run_for(pair, milliseconds);
    assert_false(pair->completed[WAITER]);
    start(pair, SENDER);
    run_for(pair, 1000);
    assert_true(pair->completed[WAITER] && pair->completed[SENDER]);
    assert_int_equal(pair->exchanges[WAITER].status, RAMIFY_OK);
    assert_int_equal(utarray_len(&pair->exchanges[WAITER].deliveries), 1);
}

/* Its one start counts as activity too. */
static uint64_t messages_to(const struct pair *pair, int rank)
{
    return exchanger_activity(pair->exchangers[rank]) - 1;
}

static void a_short_wait_costs_no_message(void **state)
{
    struct pair *pair = *state;

    start_apart(pair, 5);
    assert_int_equal(messages_to(pair, SENDER), 0);
    assert_int_equal(messages_to(pair, WAITER), 1);
}

static void a_long_wait_costs_one_query_and_its_answer(void **state)
{
    struct pair *pair = *state;

    start_apart(pair, 5000);
    assert_int_equal(messages_to(pair, SENDER), 1);
    assert_int_equal(messages_to(pair, WAITER), 2);
}

/* It may send nothing after the ranks have agreed to stop, so it cannot wait to ask. */
static void a_closing_rank_asks_at_once(void **state)
{
    struct pair *pair = *state;

    start(pair, WAITER);
    for (int rank = 0; rank < RANKS; rank++)
        exchanger_close(pair->exchangers[rank]);
    run_for(pair, 5);
    assert_true(pair->completed[WAITER]);
    assert_int_equal(pair->exchanges[WAITER].status, RAMIFY_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_short_wait_costs_no_message, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_long_wait_costs_one_query_and_its_answer, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_closing_rank_asks_at_once, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
