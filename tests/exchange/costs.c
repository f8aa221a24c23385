/* What exchanges and patterns cost on four simulated hosts of four ranks, what they count, and what
 * they report while a rank is missing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exchange/exchanger.h"
#include "exchange/pattern_banks.h"
#include "exchange/pattern_setup.h"
#include "exchange/pattern_values.h"
#include "simulation/meter.h"
#include "support/cluster.h"
#include "support/unit.h"

enum {
    PER_HOST = 4,
    HOSTS = 4,
    RANKS = HOSTS * PER_HOST,
    BUNDLES = 2 * (RANKS - HOSTS) + HOSTS * (HOSTS - 1),
    NOBODY = -1,
    LONG = 60000,
};

static struct cluster *cluster;
static struct member {
    struct exchanger *exchanger;
    struct exchange exchange;
    struct pattern pattern;
    uint64_t completions, owned[1], ghosts[RANKS];
} members[RANKS];
static int hosts[RANKS];
static unsigned char bytes[LONG + RANKS];
static char reported[4096];

void record_line(struct report *report, const char *what,
                 double age) __asm__("__wrap_report_collective");

void record_line(struct report *report, const char *what, double age)
{
    (void)report, (void)age;
    snprintf(reported + strlen(reported), sizeof(reported) - strlen(reported), "%s;", what);
}

static int set_up(void **state)
{
    (void)state;
    for (int rank = 0; rank < RANKS; rank++)
        hosts[rank] = rank / PER_HOST;
    cluster =
        cluster_create(RANKS, 1, (struct engine_setup){ .peers_listen = true, .hosts = hosts });
    for (int rank = 0; rank < RANKS; rank++) {
        members[rank] =
            (struct member){ .exchanger = exchanger_create(cluster->nodes[rank].engine) };
        pattern_init(&members[rank].pattern, 1);
    }
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for (int rank = 0; rank < RANKS; rank++) {
        exchange_clear(&members[rank].exchange);
        exchanger_destroy(members[rank].exchanger);
        pattern_clear(&members[rank].pattern);
    }
    cluster_destroy(cluster);
    return 0;
}

static void settle(void)
{
    for (int quiet = 0; quiet < 40; quiet++)
        for (int rank = 0; rank < RANKS; rank++)
            if (engine_advance(cluster->nodes[rank].engine) |
                exchanger_advance(members[rank].exchanger))
                quiet = 0;
}

static void count_completion(void *member)
{
    ((struct member *)member)->completions++;
}

static void start(int rank, struct exchange *exchange)
{
    exchanger_start(members[rank].exchanger, &(struct space){ .has_direct_tag = true }, exchange,
                    (struct completion){ count_completion, &members[rank] });
}

/* To each of the next so many ranks, from a buffer of its own. */
static void prepare(int rank, int neighbours, size_t length, bool knows_senders)
{
    struct exchange *exchange = &members[rank].exchange;

    exchange_clear(exchange);
    *exchange = exchange_empty(rank, RANKS, knows_senders);
    for (int i = 1; i <= neighbours; i++) {
        exchange_add(exchange, __func__,
                     (struct parcel){ (rank + i) % RANKS, .data = bytes + i, .length = length,
                                      .count = length });
        if (knows_senders)
            exchange_expect(exchange, __func__, (rank + RANKS - i) % RANKS, length);
    }
}

struct traffic {
    uint64_t packets, segments;
    struct engine_counters counters;
};

static struct traffic traffic_so_far(void)
{
    struct traffic traffic = { 0 };

    for (int rank = 0; rank < RANKS; rank++) {
        const struct engine_counters *counters = &cluster->nodes[rank].counters;

        traffic.packets += network_packets_sent(cluster->network, rank);
        traffic.segments += network_segments_sent(cluster->network, rank);
        traffic.counters.sends += counters->sends;
        traffic.counters.receives += counters->receives;
        traffic.counters.sent_bytes += counters->sent_bytes;
        traffic.counters.relayed_bytes += counters->relayed_bytes;
        traffic.counters.received_bytes += counters->received_bytes;
    }
    return traffic;
}

static void assert_counted(struct engine_counters counters, int of_each_rank, uint64_t length)
{
    uint64_t messages = (uint64_t)of_each_rank * RANKS;

    assert_int_equal(counters.sends, messages);
    assert_int_equal(counters.receives, messages);
    assert_int_equal(counters.received_bytes, messages * length);
    assert_int_equal(counters.sent_bytes - counters.relayed_bytes, messages * length);
}

static struct traffic exchange_all(int neighbours, size_t length, bool knows_senders)
{
    for (int rank = 0; rank < RANKS; rank++) {
        prepare(rank, neighbours, length, knows_senders);
        start(rank, &members[rank].exchange);
    }
    settle();
    for (int rank = 0; rank < RANKS; rank++) {
        assert_null(members[rank].exchange.epoch);
        assert_int_equal(utarray_len(&members[rank].exchange.deliveries), neighbours);
    }
    return traffic_so_far();
}

static void short_messages_cost_only_the_bundles(void **state)
{
    struct traffic traffic = exchange_all(6, 8, false);

    (void)state;
    assert_int_equal(traffic.packets, BUNDLES);
    assert_int_equal(traffic.segments, 0);
    assert_counted(traffic.counters, 6, 8);
    assert_true(traffic.counters.relayed_bytes > 0);
}

static void a_long_message_is_one_segment_more(void **state)
{
    struct traffic traffic = exchange_all(6, LONG, false);

    (void)state;
    assert_int_equal(traffic.packets, BUNDLES);
    assert_int_equal(traffic.segments, 6 * RANKS);
    assert_counted(traffic.counters, 6, LONG);
    assert_int_equal(traffic.counters.relayed_bytes, 0);
}

static void short_messages_from_known_senders_are_counted(void **state)
{
    (void)state;
    assert_counted(exchange_all(3, 8, true).counters, 3, 8);
}

static void long_messages_from_known_senders_are_counted(void **state)
{
    (void)state;
    assert_counted(exchange_all(3, 4096, true).counters, 3, 4096);
}

/* The simulated network allocates for each packet, so the same bundles must carry both. */
static void allocations_do_not_follow_messages(void **state)
{
    uint64_t allocations[2];

    (void)state;
    exchange_all(1, 8, false);
    for (int i = 0; i < 2; i++) {
        uint64_t before = meter.allocations;

        for (int rank = 0; rank < RANKS; rank++) {
            prepare(rank, 0, 0, false);
            for (int k = 0; k < (i == 0 ? 1 : 1000); k++)
                exchange_add(&members[rank].exchange, __func__,
                             (struct parcel){ (rank + 1) % RANKS, .data = bytes, .length = 8 });
            start(rank, &members[rank].exchange);
        }
        settle();
        allocations[i] = (meter.allocations - before) / RANKS;
    }
    assert_in_range(allocations[1], allocations[0], allocations[0] + 50);
}

static void assert_reports(int rank, const char *expected)
{
    reported[0] = '\0';
    if (members[rank].exchange.epoch != NULL)
        exchanger_report(&members[rank].exchange, 0, NULL);
    else
        pattern_report(&members[rank].pattern, 0, NULL);
    assert_string_equal(reported, expected);
}

static bool is_late(int rank)
{
    return rank == 5 || rank == 6;
}

static void start_some(bool late_ones, bool knows_senders)
{
    for (int rank = 0; rank < RANKS; rank++)
        if (is_late(rank) == late_ones) {
            prepare(rank, 3, 8, knows_senders);
            start(rank, &members[rank].exchange);
        }
    settle();
}

static void reports_lead_to_the_missing_ranks(void **state)
{
    (void)state;
    start_some(false, false);
    assert_reports(1, "exchange 0 waits for rank 0 (finding senders: from the leader);");
    assert_reports(0, "exchange 0 waits for rank 4 (finding senders: among the leaders);");
    assert_reports(4, "exchange 0 waits for ranks 5-6 (finding senders: to the leader);");
    start_some(true, false);
    start_some(false, true);
    assert_reports(8, "exchange 1 waits for ranks 5-6 (receiving from known senders);");
    assert_reports(9, "exchange 1 waits for rank 6 (receiving from known senders);");
    start_some(true, true);
}

/* Ranks below `holders` have a ghost from each other host's rank of the same local number. */
static void create_patterns(int holders)
{
    struct pattern_setup *setups[RANKS];
    static ramify_ghost ghosts[RANKS][HOSTS - 1];

    for (int rank = 0; rank < RANKS; rank++) {
        for (int i = 0; i < HOSTS - 1; i++)
            ghosts[rank][i] =
                (ramify_ghost){ rank < holders ? (rank + (i + 1) * PER_HOST) % RANKS : NOBODY, 0,
                                (size_t)i };
        setups[rank] =
            pattern_setup_begin(exchanger_patterns(members[rank].exchanger), &members[rank].pattern,
                                (struct pattern_terms){ sizeof(uint64_t), 1, RANKS, ghosts[rank],
                                                        HOSTS - 1, NOBODY, false },
                                RAMIFY_OK);
    }
    for (struct exchange *exchange = &members[0].exchange; exchange != NULL; settle())
        for (int rank = 0; rank < RANKS; rank++)
            if ((exchange = pattern_setup_next(setups[rank])) != NULL) {
                pattern_setup_prepare(setups[rank]);
                start(rank, exchange);
            }
    for (int rank = 0; rank < RANKS; rank++) {
        assert_int_equal(pattern_setup_end(setups[rank]), RAMIFY_OK);
        members[rank].completions = 0;
    }
}

static void run_pattern(int rank)
{
    struct member *member = &members[rank];

    pattern_pack(&member->pattern, PATTERN_FORWARD, member->owned);
    pattern_start(&member->pattern, PATTERN_FORWARD, member->owned, member->ghosts,
                  (struct completion){ count_completion, member });
}

static void a_pattern_sends_once_between_two_hosts(void **state)
{
    (void)state;
    create_patterns(RANKS);

    struct traffic before = traffic_so_far();

    for (int rank = 0; rank < RANKS; rank++)
        if (!is_late(rank))
            run_pattern(rank);
    settle();
    assert_reports(1, "pattern 0 waits for rank 7 (receiving from other hosts);"
                      "pattern 0 waits for rank 1 (receiving values);");
    assert_reports(0, "pattern 0 waits for rank 1 (receiving values);");
    run_pattern(5);
    run_pattern(6);
    settle();

    struct traffic after = traffic_so_far();

    assert_int_equal(after.packets, before.packets);
    assert_int_equal(after.segments - before.segments, (2 * RANKS + HOSTS) * (HOSTS - 1));
    assert_counted(after.counters, HOSTS - 1, sizeof(uint64_t));
}

/* Only rank 0 has ghosts, so rank 4 owes it values and needs none. MPI completes such sends at
 * once. */
static void an_owner_cannot_run_far_ahead(void **state)
{
    enum {
        RUNS = 200
    };
    uint64_t started[RANKS] = { 0 };

    (void)state;
    create_patterns(1);
    network_pace(cluster->network, (struct link_model){ 1e-9, 1e15 });
    network_charge(cluster->network, (struct network_costs){ .eager_limit = 1024 });
    for (int first = 1; first >= 0; first--) {
        for (int turn = 0; turn < 20 * RUNS; turn++) {
            network_skip(cluster->network, 1e-6);
            for (int rank = first; rank < RANKS; rank++) {
                if (members[rank].completions == started[rank] && started[rank] < RUNS) {
                    started[rank]++;
                    run_pattern(rank);
                }
                engine_advance(cluster->nodes[rank].engine);
            }
        }
        assert_int_equal(members[PER_HOST].completions, first == 1 ? 63 : RUNS);
    }
    assert_int_equal(members[0].completions, RUNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(short_messages_cost_only_the_bundles),
        TEST(a_long_message_is_one_segment_more),
        TEST(short_messages_from_known_senders_are_counted),
        TEST(long_messages_from_known_senders_are_counted),
        TEST(allocations_do_not_follow_messages),
        TEST(reports_lead_to_the_missing_ranks),
        TEST(a_pattern_sends_once_between_two_hosts),
        TEST(an_owner_cannot_run_far_ahead),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
