/* Sends of one value that come one by one leave as a multicast; others never do. */
#include "support/cluster.h"
#include "support/unit.h"

enum {
    RANKS = 5,
    LENGTH = 1 << 20
};

static const char identities[3];

static int set_up(void **state)
{
    struct link_model links = { 1e-4, 1e8 };
    struct cluster *cluster = cluster_create(
        RANKS, 1, (struct engine_setup){ .peers_listen = true, .links[LINK_NETWORK] = links });

    network_pace(cluster->network, links);
    *state = cluster;
    return 0;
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

    for (int rank = 1; rank < RANKS; rank++)
        send_to(cluster, rank, rank % 2, 0);
    assert_int_equal(multicasts(cluster), 2);
    assert_int_equal(cluster->nodes[0].counters.sent_bytes, 2 * LENGTH);
}

static void a_lone_send_lingers_for_a_small_part_of_its_time(void **state)
{
    send_to(*state, 1, 0, 0);
    pass_time(*state, 1e-3);
    send_to(*state, 2, 0, 0);
    assert_int_equal(multicasts(*state), 0);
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

static void a_send_lingers_on_while_it_would_only_queue(void **state)
{
    race_with_a_busy_link(*state, 0);
    assert_int_equal(multicasts(*state), 1);
}

static void an_urgent_send_does_not_linger_on(void **state)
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

static void flushes_and_fences_cover_what_lingers(void **state)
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
        SCENE(a_lone_send_lingers_for_a_small_part_of_its_time),
        SCENE(a_send_lingers_on_while_it_would_only_queue),
        SCENE(an_urgent_send_does_not_linger_on),
        SCENE(joining_an_older_send_keeps_the_order_on_a_tag),
        SCENE(flushes_and_fences_cover_what_lingers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
