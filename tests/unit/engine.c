/* What the engine promises about relaying, priorities and completion, one scene at a time. */
#include "support/cluster.h"
#include "support/unit.h"

enum {
    SEGMENT = 16 << 10,
    SEGMENTS = 256,
    BULK = SEGMENTS * SEGMENT,
    SMALL = 3 * SEGMENT,
    RANKS = 4
};

static int set_up(void **state)
{
    *state = cluster_create(RANKS, 1, (struct engine_setup){ .peers_listen = true });
    return 0;
}

static int set_up_without_listeners(void **state)
{
    *state = cluster_create(RANKS, 1, (struct engine_setup){ .peers_listen = false });
    return 0;
}

static int tear_down(void **state)
{
    cluster_settle(*state);
    cluster_destroy(*state);
    return 0;
}

/* In these scenes a message's tag is also its value. */
static struct transfer *send_to(struct cluster *cluster, int origin, int rank, int tag,
                                size_t length, int priority)
{
    struct engine_recipient recipient = { rank, priority, (uint64_t)tag };

    return cluster_send(cluster, origin,
                        (struct engine_message){ .length = length,
                                                 .recipients = &recipient,
                                                 .recipient_count = 1,
                                                 .wish.segment_size = SEGMENT },
                        tag);
}

/* From rank 0 to the others, with tag 0. Higher ranks are more urgent by `slope`. */
static struct transfer *send_to_all(struct cluster *cluster, ramify_tree tree, size_t length,
                                    int slope)
{
    struct engine_recipient recipients[] = { { 1, slope, 0 },
                                             { 2, 2 * slope, 0 },
                                             { 3, 3 * slope, 0 } };

    return cluster_send(cluster, 0,
                        (struct engine_message){ .length = length,
                                                 .recipients = recipients,
                                                 .recipient_count = RANKS - 1,
                                                 .wish = { tree, SEGMENT } },
                        0);
}

/* From rank 0 to rank 1, with tag 0. */
static struct transfer *send_synchronously(struct cluster *cluster, size_t length)
{
    struct engine_recipient recipient = { .rank = 1 };

    return cluster_send(
        cluster, 0,
        (struct engine_message){
            .length = length, .recipients = &recipient, .recipient_count = 1, .synchronous = true },
        0);
}

static struct transfer *receive(struct cluster *cluster, int rank, int origin, int tag,
                                size_t length)
{
    return cluster_receive(cluster, rank, origin, 0, (uint64_t)tag, length, tag);
}

static void step_until_received(struct cluster *cluster, int rank, uint64_t segments)
{
    for (int steps = 0; network_segments_received(cluster->network, rank) < segments; steps++) {
        assert_true(steps < 100000);
        cluster_step(cluster);
    }
}

static void relays_forward_without_a_receive(void **state)
{
    struct transfer *send = send_to_all(*state, RAMIFY_TREE_CHAIN, BULK, 0);
    struct transfer *last = receive(*state, 3, 0, 0, BULK);

    cluster_settle(*state);
    assert_true(send->completed_as && last->completed_as);
    receive(*state, 1, 0, 0, BULK);
    receive(*state, 2, 0, 0, BULK);
}

static void readers_do_not_wait_for_the_forwarding(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *relay = receive(cluster, 1, 0, 0, BULK);

    cluster->nodes[2].deaf = true;
    send_to_all(cluster, RAMIFY_TREE_CHAIN, BULK, 0);
    cluster_settle(cluster);
    assert_true(relay->completed_as);
    cluster->nodes[2].deaf = false;
    receive(cluster, 2, 0, 0, BULK);
    receive(cluster, 3, 0, 0, BULK);
}

static void segments_are_forwarded_as_they_arrive(void **state)
{
    struct cluster *cluster = *state;

    for (int rank = 1; rank < RANKS; rank++)
        receive(cluster, rank, 0, 0, BULK);
    send_to_all(cluster, RAMIFY_TREE_CHAIN, BULK, 0);
    step_until_received(cluster, 3, 1);
    assert_true(network_segments_received(cluster->network, 1) < SEGMENTS / 4);
}

static void urgent_recipients_head_a_chain(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *urgent = receive(cluster, 3, 0, 0, BULK);

    cluster->nodes[1].deaf = cluster->nodes[2].deaf = true;
    send_to_all(cluster, RAMIFY_TREE_CHAIN, BULK, 1);
    cluster_settle(cluster);
    assert_true(urgent->completed_as);
    cluster->nodes[1].deaf = cluster->nodes[2].deaf = false;
    receive(cluster, 1, 0, 0, BULK);
    receive(cluster, 2, 0, 0, BULK);
}

static void an_urgent_message_overtakes_one_under_way(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *urgent = receive(cluster, 1, 0, 2, SMALL);

    receive(cluster, 1, 0, 1, BULK);
    send_to(cluster, 0, 1, 1, BULK, 0);
    step_until_received(cluster, 1, 10);
    send_to(cluster, 0, 1, 2, SMALL, 1);
    step_until_received(cluster, 1, SEGMENTS / 4);
    assert_true(urgent->completed_as);
}

static void equal_priorities_go_in_order(void **state)
{
    struct transfer *first = receive(*state, 1, 0, 1, BULK);
    struct transfer *second = receive(*state, 1, 0, 2, BULK / 2);

    send_to(*state, 0, 1, 1, BULK, 0);
    send_to(*state, 0, 1, 2, BULK / 2, 0);
    cluster_settle(*state);
    assert_before(first, second);
}

/* Rank 1 holds all of a multicast for rank 2, and has a message of its own for it. */
static void race_relaying_with_own(struct cluster *cluster, int own_priority)
{
    struct transfer *relayed = receive(cluster, 2, 0, 0, BULK);
    struct transfer *own = receive(cluster, 2, 1, 1, BULK);

    receive(cluster, 1, 0, 0, BULK);
    receive(cluster, 3, 0, 0, BULK);
    cluster->nodes[2].deaf = true;
    if (own_priority < 0)
        send_to(cluster, 1, 2, 1, BULK, own_priority);
    send_to_all(cluster, RAMIFY_TREE_CHAIN, BULK, 0);
    cluster_settle(cluster);
    if (own_priority > 0)
        send_to(cluster, 1, 2, 1, BULK, own_priority);
    cluster->nodes[2].deaf = false;
    cluster_settle(cluster);
    assert_before(own_priority > 0 ? own : relayed, own_priority > 0 ? relayed : own);
}

static void own_urgent_sends_overtake_relaying(void **state)
{
    race_relaying_with_own(*state, 1);
}

static void urgent_relaying_overtakes_own_sends(void **state)
{
    race_relaying_with_own(*state, -1);
}

static void a_synchronous_send_waits_for_its_receive(void **state)
{
    static const size_t lengths[] = { 0, 1, BULK };
    struct cluster *cluster = *state;

    for (int i = 0; i < COUNT(lengths); i++) {
        uint64_t segments = network_segments_sent(cluster->network, 0);
        struct transfer *send = send_synchronously(cluster, lengths[i]);

        cluster_settle(cluster);
        assert_false(send->completed_as);
        assert_int_equal(network_segments_sent(cluster->network, 0), segments);
        assert_false(engine_in_transit(cluster->nodes[0].engine));
        receive(cluster, 1, 0, 0, lengths[i]);
        cluster_settle(cluster);
        assert_true(send->completed_as);
    }
}

static void only_unmatched_receives_can_be_cancelled(void **state)
{
    struct transfer *first = receive(*state, 1, 0, 1, BULK);
    struct transfer *second = receive(*state, 1, 0, 1, BULK);

    assert_true(cluster_cancel(*state, 1, first));
    send_to(*state, 0, 1, 1, BULK, 0);
    step_until_received(*state, 1, 1);
    assert_false(cluster_cancel(*state, 1, second));
}

static void a_flush_waits_for_headers_that_travel_through_relays(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *last = receive(cluster, 3, 0, 0, 1);

    cluster->nodes[2].deaf = true;
    send_to_all(cluster, RAMIFY_TREE_CHAIN, 1, 0);

    struct transfer *flush = cluster_mark(cluster, 0, engine_flush, NULL);

    cluster_settle(cluster);
    assert_false(flush->completed_as);
    cluster->nodes[2].deaf = false;
    cluster_settle(cluster);
    assert_before(last, flush);
    receive(cluster, 1, 0, 0, 1);
    receive(cluster, 2, 0, 0, 1);
}

static void a_fence_waits_for_relaying_but_not_for_unmatched_receives(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *unmatched = receive(cluster, 1, 3, 9, 1);

    cluster->nodes[2].deaf = true;
    send_to_all(cluster, RAMIFY_TREE_CHAIN, BULK, 0);
    cluster_settle(cluster);

    struct transfer *fence = cluster_mark(cluster, 1, engine_fence, NULL);

    cluster_settle(cluster);
    assert_false(fence->completed_as);
    cluster->nodes[2].deaf = false;
    cluster_settle(cluster);
    assert_true(fence->completed_as);
    assert_true(cluster_cancel(cluster, 1, unmatched));
    for (int rank = 1; rank < RANKS; rank++)
        receive(cluster, rank, 0, 0, BULK);
}

static void without_listeners_nobody_depends_on_another(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *last = receive(cluster, 3, 0, 0, BULK);

    cluster->nodes[1].deaf = cluster->nodes[2].deaf = true;
    send_to_all(cluster, RAMIFY_TREE_CHAIN, BULK, -1);
    cluster_settle(cluster);
    assert_true(last->completed_as);
    cluster->nodes[1].deaf = cluster->nodes[2].deaf = false;
    receive(cluster, 1, 0, 0, BULK);
    receive(cluster, 2, 0, 0, BULK);
}

static void flushes_and_fences_wait_for_listeners_only(void **state)
{
    static const bool listeners[RANKS] = { true, false, true, false };
    struct cluster *cluster = *state;

    cluster->nodes[1].deaf = true;
    send_to(cluster, 0, 1, 1, BULK, 0);

    struct transfer *whole_fence = cluster_mark(cluster, 0, engine_fence, NULL);
    struct transfer *send = send_to(cluster, 0, 2, 2, BULK, 0);
    struct transfer *flush = cluster_mark(cluster, 0, engine_flush, listeners);
    struct transfer *fence = cluster_mark(cluster, 0, engine_fence, listeners);
    struct transfer *whole_flush = cluster_mark(cluster, 0, engine_flush, NULL);

    cluster_settle(cluster);
    assert_before(send, fence);
    assert_true(flush->completed_as);
    assert_false(whole_fence->completed_as || whole_flush->completed_as);
    cluster->nodes[1].deaf = false;
    receive(cluster, 1, 0, 1, BULK);
    receive(cluster, 2, 0, 2, BULK);
}

static void a_flush_covers_the_answer_to_a_synchronous_send(void **state)
{
    struct cluster *cluster = *state;
    struct transfer *send = send_synchronously(cluster, 0);

    cluster_settle(cluster);
    cluster->nodes[0].deaf = true;
    receive(cluster, 1, 0, 0, 0);

    struct transfer *flush = cluster_mark(cluster, 1, engine_flush, NULL);

    cluster_settle(cluster);
    cluster->nodes[0].deaf = false;
    cluster_settle(cluster);
    assert_before(send, flush);
}

/* With outside ranks the link is on the program's communicator, which the program may free as soon
 * as its transfers have completed. */
static void a_completed_transfer_leaves_nothing_in_the_link(void **state)
{
    struct cluster *cluster = *state;

    for (int round = 0; round < 200; round++) {
        size_t length = round % 2 == 0 ? 0 : SMALL;
        struct transfer *ends[] = { send_synchronously(cluster, length),
                                    receive(cluster, 1, 0, 0, length) };

        while (!ends[0]->completed_as || !ends[1]->completed_as) {
            cluster_step(cluster);
            for (int rank = 0; rank < COUNT(ends); rank++)
                assert_false(ends[rank]->completed_as &&
                             engine_in_transit(cluster->nodes[rank].engine));
        }
    }
}

#define SCENE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(relays_forward_without_a_receive),
        SCENE(readers_do_not_wait_for_the_forwarding),
        SCENE(segments_are_forwarded_as_they_arrive),
        SCENE(urgent_recipients_head_a_chain),
        SCENE(an_urgent_message_overtakes_one_under_way),
        SCENE(equal_priorities_go_in_order),
        SCENE(own_urgent_sends_overtake_relaying),
        SCENE(urgent_relaying_overtakes_own_sends),
        SCENE(a_synchronous_send_waits_for_its_receive),
        SCENE(only_unmatched_receives_can_be_cancelled),
        SCENE(a_flush_waits_for_headers_that_travel_through_relays),
        SCENE(a_fence_waits_for_relaying_but_not_for_unmatched_receives),
        SCENE(a_flush_covers_the_answer_to_a_synchronous_send),
        cmocka_unit_test_setup_teardown(a_completed_transfer_leaves_nothing_in_the_link,
                                        set_up_without_listeners, tear_down),
        cmocka_unit_test_setup_teardown(flushes_and_fences_wait_for_listeners_only,
                                        set_up_without_listeners, tear_down),
        cmocka_unit_test_setup_teardown(without_listeners_nobody_depends_on_another,
                                        set_up_without_listeners, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
