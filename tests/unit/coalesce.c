/* Sends of one value that come one by one leave this rank once; others never do. */
#include "support/cluster.h"
#include "support/unit.h"

enum {
    RANKS = 9,
    LENGTH = 1 << 20
};

static const char identities[3];

static int set_up_with(void **state, struct engine_setup setup)
{
    struct link_model links = { 1e-4, 1e8 };

    setup.peers_listen = true;
    setup.links[LINK_NETWORK] = links;

    struct cluster *cluster = cluster_create(RANKS, 1, setup);

    network_pace(cluster->network, links);
    *state = cluster;
    return 0;
}

static int set_up(void **state)
{
    return set_up_with(state, (struct engine_setup){ 0 });
}

static int set_up_shared_host(void **state)
{
    static const int hosts[RANKS] = { 0, 1, 1, 3, 4, 5, 6, 7, 8 };

    return set_up_with(state, (struct engine_setup){ .hosts = hosts });
}

static int set_up_small_limit(void **state)
{
    return set_up_with(state, (struct engine_setup){ .relay_limit = LENGTH });
}

static int tear_down(void **state)
{
    cluster_settle(*state);
    cluster_destroy(*state);
    return 0;
}

/* With tag 0, and its receive posted. */
static struct transfer *send_to(struct cluster *cluster, int rank, int value, int priority)
{
    struct engine_recipient recipient = { rank, priority, 0 };

    cluster_receive(cluster, rank, 0, 0, 0, LENGTH, value);
    return cluster_send(cluster, 0,
                        (struct engine_message){ .length = LENGTH,
                                                 .recipients = &recipient,
                                                 .recipient_count = 1,
                                                 .identity = &identities[value] },
                        value);
}

static void pass_time(struct cluster *cluster, double seconds)
{
    double end = network_time(cluster->network) + seconds;

    while (network_time(cluster->network) < end)
        cluster_step(cluster);
}

static uint64_t multicasts(struct cluster *cluster)
{
    cluster_settle(cluster);
    return cluster->nodes[0].counters.multicasts;
}

static void interleaved_values_each_leave_once(void **state)
{
    struct cluster *cluster = *state;

    for (int rank = 1; rank < 5; rank++)
        send_to(cluster, rank, rank % 2, 0);
    assert_int_equal(multicasts(cluster), 2);
    assert_int_equal(cluster->nodes[0].counters.sent_bytes, 2 * LENGTH);
}

static uint64_t copies_sent(struct cluster *cluster, int rank)
{
    cluster_settle(cluster);
    return cluster->nodes[rank].counters.sent_bytes / LENGTH;
}

static void a_lone_send_waits_for_nothing(void **state)
{
    struct cluster *cluster = *state;

    send_to(cluster, 1, 0, 0);
    engine_advance(cluster->nodes[0].engine);
    assert_int_equal(cluster->nodes[0].counters.sends, 1);
}

static void a_late_recipient_joins_the_transfer_under_way(void **state)
{
    send_to(*state, 1, 0, 0);
    pass_time(*state, 1e-3);
    send_to(*state, 2, 0, 0);
    assert_int_equal(copies_sent(*state, 0), 1);
    assert_int_equal(copies_sent(*state, 1), 1);
}

static void a_joiner_on_the_holders_host_gets_segments(void **state)
{
    struct cluster *cluster = *state;

    a_late_recipient_joins_the_transfer_under_way(state);
    assert_true(network_segments_received(cluster->network, 2) > 1);
}

static void sends_of_a_value_too_long_for_a_holder_leave_together(void **state)
{
    for (int rank = 1; rank < 4; rank++) {
        send_to(*state, rank, 0, 0);
        pass_time(*state, 2e-3);
    }
    assert_int_equal(copies_sent(*state, 0), 2);
}

static void each_joiner_serves_the_next(void **state)
{
    for (int rank = 1; rank < 4; rank++) {
        send_to(*state, rank, 0, 0);
        pass_time(*state, 2e-3);
    }
    for (int rank = 0; rank < 4; rank++)
        assert_int_equal(copies_sent(*state, rank), rank < 3);
}

static void many_joiners_share_a_schedule_under_the_holder(void **state)
{
    send_to(*state, 1, 0, 0);
    pass_time(*state, 1e-3);
    for (int rank = 2; rank < RANKS; rank++)
        send_to(*state, rank, 0, 0);
    assert_int_equal(copies_sent(*state, 0), 1);
    assert_int_equal(copies_sent(*state, 1), 1);
}

static void an_urgent_recipient_depends_on_no_lesser_transfer(void **state)
{
    send_to(*state, 1, 0, 0);
    pass_time(*state, 1e-3);
    send_to(*state, 2, 0, 1);
    assert_int_equal(copies_sent(*state, 0), 2);
}

static void a_joiner_does_not_wait_for_a_stalled_holder(void **state)
{
    struct cluster *cluster = *state;

    send_to(cluster, 1, 0, 0);
    pass_time(cluster, 1e-3);
    cluster->nodes[1].deaf = true;

    struct transfer *later = send_to(cluster, 2, 0, 0);

    cluster_run_for(cluster, 1);
    assert_true(later->completed_as);
    assert_int_equal(network_bytes_between(cluster->network, 0, 2) / LENGTH, 1);
    assert_int_equal(cluster->nodes[0].counters.adoptions, 1);
    cluster->nodes[1].deaf = false;
}

static void a_holder_does_not_wait_for_a_stalled_joiner(void **state)
{
    struct cluster *cluster = *state;
    struct engine_recipient holder = { .rank = 1 };
    const struct transfer *held = cluster_receive(cluster, 1, 0, 0, 0, LENGTH, 0);

    cluster_send(
        cluster, 0,
        (struct engine_message){
            .length = LENGTH, .recipients = &holder, .recipient_count = 1, .identity = identities },
        0);
    pass_time(cluster, 1e-3);
    send_to(cluster, 2, 0, 0);
    while (cluster->nodes[1].counters.relayed_bytes < LENGTH / 4)
        cluster_step(cluster);
    cluster->nodes[2].deaf = true;
    cluster_run_for(cluster, 0.02);
    assert_true(held->completed_as);
    cluster->nodes[2].deaf = false;
}

/* The holder's own message lasts 64 times as long as the value. */
static void join_a_busy_holder(struct cluster *cluster, bool is_busy_first)
{
    struct engine_recipient other = { .rank = 3, .priority = 1 };
    struct engine_message bulk = { .length = (size_t)64 * LENGTH,
                                   .recipients = &other,
                                   .recipient_count = 1 };
    const struct transfer *busy = cluster_receive(cluster, 3, 1, 0, 0, bulk.length, 1);

    if (is_busy_first)
        cluster_send(cluster, 1, bulk, 1);
    send_to(cluster, 1, 0, 0);
    pass_time(cluster, 1e-3);

    const struct transfer *later = send_to(cluster, 2, 0, 0);

    pass_time(cluster, 2e-3);
    if (!is_busy_first)
        cluster_send(cluster, 1, bulk, 1);
    cluster_run_for(cluster, is_busy_first ? 0.024 : 0.1);
    assert_true(later->completed_as && !busy->completed_as);
    cluster_run_for(cluster, 1);
}

static void a_busy_holder_leaves_its_joiners_to_the_origin(void **state)
{
    join_a_busy_holder(*state, true);
}

static void so_does_one_that_becomes_busy(void **state)
{
    join_a_busy_holder(*state, false);
}

static void race_with_a_busy_link(struct cluster *cluster, int priority)
{
    send_to(cluster, 1, 2, 0);
    pass_time(cluster, 2e-3);
    send_to(cluster, 2, 0, priority);
    cluster_step(cluster);
    pass_time(cluster, 2e-3);
    send_to(cluster, 3, 0, priority);
}

static void a_send_gathers_company_while_it_would_only_queue(void **state)
{
    race_with_a_busy_link(*state, 0);
    assert_int_equal(multicasts(*state), 1);
}

static void an_urgent_send_does_not_wait_for_the_queue(void **state)
{
    race_with_a_busy_link(*state, 1);
    assert_int_equal(multicasts(*state), 0);
}

/* The receives check that rank 2 gets value 1 first. */
static void joining_an_older_send_keeps_the_order_on_a_tag(void **state)
{
    send_to(*state, 1, 0, 0);
    send_to(*state, 2, 1, 0);
    send_to(*state, 2, 0, 0);
    assert_int_equal(multicasts(*state), 1);
}

static void flushes_and_fences_cover_what_awaits_its_turn(void **state)
{
    cluster_operation *const operations[] = { engine_flush, engine_fence };

    for (int i = 0; i < COUNT(operations); i++) {
        struct cluster *cluster = *state;
        uint64_t sends = cluster->nodes[0].counters.sends;

        send_to(cluster, 1, 0, 0);
        assert_true(engine_in_transit(cluster->nodes[0].engine));
        assert_false(cluster_mark(cluster, 0, operations[i], NULL)->completed_as);
        assert_int_equal(cluster->nodes[0].counters.sends, sends + 1);
        cluster_settle(cluster);
    }
}

#define SCENE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(interleaved_values_each_leave_once),
        SCENE(a_lone_send_waits_for_nothing),
        SCENE(a_late_recipient_joins_the_transfer_under_way),
        cmocka_unit_test_setup_teardown(a_joiner_on_the_holders_host_gets_segments,
                                        set_up_shared_host, tear_down),
        cmocka_unit_test_setup_teardown(sends_of_a_value_too_long_for_a_holder_leave_together,
                                        set_up_small_limit, tear_down),
        SCENE(each_joiner_serves_the_next),
        SCENE(many_joiners_share_a_schedule_under_the_holder),
        SCENE(an_urgent_recipient_depends_on_no_lesser_transfer),
        SCENE(a_joiner_does_not_wait_for_a_stalled_holder),
        SCENE(a_holder_does_not_wait_for_a_stalled_joiner),
        SCENE(a_busy_holder_leaves_its_joiners_to_the_origin),
        SCENE(so_does_one_that_becomes_busy),
        SCENE(a_send_gathers_company_while_it_would_only_queue),
        SCENE(an_urgent_send_does_not_wait_for_the_queue),
        SCENE(joining_an_older_send_keeps_the_order_on_a_tag),
        SCENE(flushes_and_fences_cover_what_awaits_its_turn),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
