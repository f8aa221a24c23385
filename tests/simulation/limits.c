/* The limits on early data and on relaying, measured on the heap, in virtual time. */
#include "simulation/meter.h"
#include "support/cluster.h"
#include "support/unit.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define LIMIT MIB
#define SLACK MIB /* for what is in flight, and for headers */

static struct cluster *create(int size)
{
    struct link_model links = { .latency = 1e-5, .bandwidth = 1e9 };
    struct cluster *cluster = cluster_create(
        size, 1,
        (struct engine_setup){
            .peers_listen = true, .early_limit = LIMIT, .relay_limit = LIMIT, .measured = links });

    network_pace(cluster->network, links);
    meter.warnings = 0;
    return cluster;
}

/* By how much the heap grows at its peak. */
static size_t growth_in(struct cluster *cluster, double seconds)
{
    size_t before = meter.peak_bytes = meter.live_bytes;

    cluster_run_for(cluster, seconds);
    return meter.peak_bytes - before;
}

static struct transfer *send_to_all(struct cluster *cluster, size_t length, ramify_tree tree,
                                    int tag)
{
    struct engine_recipient recipients[8];

    for (int rank = 1; rank < cluster->size; rank++)
        recipients[rank - 1] = (struct engine_recipient){ rank, -rank, (uint64_t)tag };
    return cluster_send(cluster, 0,
                        (struct engine_message){ .length = length,
                                                 .recipients = recipients,
                                                 .recipient_count = (uint32_t)cluster->size - 1,
                                                 .wish = { tree, 16 * KIB } },
                        tag);
}

static struct transfer *receive(struct cluster *cluster, int rank, size_t length, int tag)
{
    return cluster_receive(cluster, rank, 0, 0, (uint64_t)tag, length, tag);
}

static void finish(struct cluster *cluster, unsigned warnings)
{
    cluster_run_for(cluster, 0.1);
    assert_int_equal(meter.warnings, warnings);
    cluster_destroy(cluster);
}

static void declined_data_is_neither_held_nor_sent(void **state)
{
    struct cluster *cluster = create(2);

    (void)state;
    for (int tag = 0; tag < 64; tag++)
        send_to_all(cluster, 256 * KIB, RAMIFY_TREE_AUTO, tag);
    assert_in_range(growth_in(cluster, 0.2), 0, LIMIT + SLACK);
    assert_in_range(network_bytes_between(cluster->network, 0, 1), LIMIT / 2, LIMIT + SLACK);
    for (int tag = 63; tag >= 0; tag--)
        receive(cluster, 1, 256 * KIB, tag);
    finish(cluster, 0);
}

static void small_sends_wait_for_a_full_recipient(void **state)
{
    struct cluster *cluster = create(2);
    int sent = 0;

    (void)state;
    for (bool is_complete = true; is_complete && (size_t)sent < 2 * LIMIT / KIB;) {
        const struct transfer *send = send_to_all(cluster, KIB, RAMIFY_TREE_AUTO, sent++);

        for (int step = 0; step < 20; step++)
            cluster_step(cluster);
        is_complete = send->completed_as != 0;
    }
    assert_in_range(sent, LIMIT / KIB / 4, LIMIT / KIB / 2); /* each counts as 2 KiB */
    while (sent > 0)
        receive(cluster, 1, KIB, --sent);
    finish(cluster, 0);
}

static void a_full_relay_still_serves_its_children(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_CHAIN; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        struct cluster *cluster = create(6);
        const struct transfer *send = send_to_all(cluster, 4 * MIB, tree, 1), *last = NULL;

        for (int rank = 2; rank < 6; rank++)
            last = receive(cluster, rank, 4 * MIB, 1);
        assert_in_range(growth_in(cluster, 0.2), 0, LIMIT + SLACK);
        assert_int_not_equal(last->completed_as, 0);
        assert_int_equal(send->completed_as, 0);
        receive(cluster, 1, 4 * MIB, 1);
        finish(cluster, 0);
    }
}

static enum interest_level level_at(const void *level)
{
    return *(const enum interest_level *)level;
}

static struct transfer *send_with(struct cluster *cluster, int origin, int rank, size_t length,
                                  int tag, const enum interest_level *level)
{
    return cluster_send(
        cluster, origin,
        (struct engine_message){ .length = length,
                                 .recipients = &(struct engine_recipient){ rank, 0, (uint64_t)tag },
                                 .recipient_count = 1,
                                 .interest = { level_at, level } },
        tag);
}

static const enum interest_level none = INTEREST_NONE, certain = INTEREST_CERTAIN;

/* Rank 0 is blocked on tag 2. Each of the ranks from 1 to `waiters` waits for the next. */
static void wait_in_line(int waiters, bool is_deadlock)
{
    struct cluster *cluster = create(4);
    const struct transfer *before = send_with(cluster, 0, 1, 2 * MIB, 1, &none),
                          *blocking = send_with(cluster, 0, 1, 4 * MIB, 2, &certain),
                          *after = send_with(cluster, 0, 1, 2 * MIB, 3, &none);

    for (int rank = 1; rank <= waiters; rank++)
        cluster_receive(cluster, rank, (rank + 1) % 4, 0, 9, 0, 9);
    cluster_run_for(cluster, 30);
    assert_int_equal(before->completed_as + after->completed_as, 0);
    assert_int_equal(blocking->completed_as != 0, is_deadlock);
    assert_true(blocking->completed_at < 0.5);
    for (int rank = 1; rank <= waiters; rank++)
        send_with(cluster, (rank + 1) % 4, rank, 0, 9, &none);
    receive(cluster, 1, 2 * MIB, 1);
    receive(cluster, 1, 4 * MIB, 2);
    receive(cluster, 1, 2 * MIB, 3);
    finish(cluster, is_deadlock);
}

static void only_a_cycle_of_waits_passes_the_limit(void **state)
{
    (void)state;
    for (int waiters = 0; waiters <= 3; waiters++)
        wait_in_line(waiters, waiters == 3);
}

static void two_blocked_senders_free_each_other(void **state)
{
    struct cluster *cluster = create(2);
    const struct transfer *sends[] = { send_with(cluster, 0, 1, 2 * MIB, 1, &certain),
                                       send_with(cluster, 1, 0, 2 * MIB, 1, &certain) };

    (void)state;
    cluster_run_for(cluster, 0.5);
    assert_int_not_equal(sends[0]->completed_as + sends[1]->completed_as, 0);
    for (int rank = 0; rank < 2; rank++)
        cluster_receive(cluster, rank, 1 - rank, 0, 1, 2 * MIB, 1);
    finish(cluster, (unsigned)(sends[0]->completed_as != 0) + (sends[1]->completed_as != 0));
}

static void a_full_rank_gives_credit_for_posted_receives(void **state)
{
    struct cluster *cluster = create(2);
    enum {
        MESSAGES = 1000
    };

    (void)state;
    for (int tag = 0; tag < 8; tag++)
        send_with(cluster, 1, 1, 255 * KIB, tag, &none);
    cluster_run_for(cluster, 0.1);
    for (int tag = 0; tag < MESSAGES; tag++) {
        receive(cluster, 1, 8, tag);
        assert_int_not_equal(send_with(cluster, 0, 1, 8, tag, &none)->completed_as, 0); /* eager */
        cluster_settle(cluster);
    }
    for (int tag = 0; tag < 8; tag++)
        cluster_receive(cluster, 1, 1, 0, (uint64_t)tag, 255 * KIB, tag);
    finish(cluster, 0);
}

static void headers_keep_to_the_limit_until_one_behind_them_is_wanted(void **state)
{
    enum {
        MESSAGES = 4000
    };
    struct cluster *cluster = create(2);

    (void)state;
    for (int tag = 0; tag < MESSAGES; tag++)
        send_with(cluster, 0, 1, 8, tag, &none);
    assert_in_range(growth_in(cluster, 10), 0, 2 * LIMIT); /* the origin's sends take as much */
    assert_in_range(cluster->nodes[1].counters.peak_early_bytes, LIMIT / 2, LIMIT);
    assert_int_equal(meter.warnings, 0);

    const struct transfer *last = receive(cluster, 1, 8, MESSAGES - 1);

    cluster_run_for(cluster, 0.02);
    assert_int_not_equal(last->completed_as, 0);
    for (int tag = 0; tag < MESSAGES - 1; tag++)
        receive(cluster, 1, 8, tag);
    finish(cluster, 1);
}

static void a_slow_receiver_keeps_to_its_limit(void **state)
{
    struct cluster *cluster = create(2);

    (void)state;
    for (int tag = 0; tag < 100; tag++)
        send_to_all(cluster, 256 * KIB, RAMIFY_TREE_AUTO, tag);
    for (int tag = 0; tag < 100; tag++) {
        cluster_run_for(cluster, 0.2);
        receive(cluster, 1, 256 * KIB, tag);
    }
    assert_in_range(cluster->nodes[1].counters.peak_early_bytes, LIMIT / 2, LIMIT);
    finish(cluster, 0);
}

static void what_fits_does_not_wait_behind_what_does_not(void **state)
{
    struct cluster *cluster = create(2);

    (void)state;
    send_to_all(cluster, 768 * KIB, RAMIFY_TREE_AUTO, 1);
    send_to_all(cluster, 16 * MIB, RAMIFY_TREE_AUTO, 2);

    const struct transfer *blocking = send_to_all(cluster, 512 * KIB, RAMIFY_TREE_AUTO, 3);

    cluster_run_for(cluster, 0.01);
    receive(cluster, 1, 768 * KIB, 1);
    cluster_run_for(cluster, 0.3);
    assert_int_not_equal(blocking->completed_as, 0);
    receive(cluster, 1, 16 * MIB, 2);
    receive(cluster, 1, 512 * KIB, 3);
    finish(cluster, 0);
}

static void a_fence_leaves_declined_data_where_it_is(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        struct cluster *cluster = create(4);
        const struct transfer *fences[4], *receives[4];

        send_to_all(cluster, 4 * MIB, tree, 1);
        cluster_run_for(cluster, 1e-3);
        for (int rank = 1; rank < 4; rank++)
            fences[rank] = cluster_mark(cluster, rank, engine_fence, NULL);
        cluster_run_for(cluster, 0.1);
        for (int rank = 1; rank < 4; rank++) {
            assert_int_not_equal(fences[rank]->completed_as, 0);
            receives[rank] = receive(cluster, rank, 4 * MIB, 1);
            fences[rank] = cluster_mark(cluster, rank, engine_fence, NULL);
        }
        cluster_run_for(cluster, 0.1);
        for (int rank = 1; rank < 4; rank++)
            assert_before(receives[rank], fences[rank]);
        finish(cluster, 0);
    }
}

static void pause_a_child(ramify_tree tree, size_t length, int messages)
{
    struct cluster *cluster = create(6);

    for (int tag = 0; tag < messages; tag++) {
        send_to_all(cluster, length, tree, tag);
        for (int rank = 1; rank < 6; rank++)
            receive(cluster, rank, length, tag);
    }
    cluster_run_for(cluster, 1e-3);
    cluster->nodes[3].deaf = true;

    /* In a circle, each of the other four may hold its limit. */
    assert_in_range(growth_in(cluster, 10), 0, 4 * LIMIT + SLACK);
    cluster->nodes[3].deaf = false;
    finish(cluster, 0);
}

static void a_paused_child_fills_no_relay(void **state)
{
    (void)state;
    pause_a_child(RAMIFY_TREE_CHAIN, 16 * MIB, 1);
    pause_a_child(RAMIFY_TREE_CHAIN, 32 * KIB, 512);
    pause_a_child(RAMIFY_TREE_CIRCULANT, 16 * MIB, 1);
    pause_a_child(RAMIFY_TREE_CIRCULANT, 128 * KIB, 128);
}

static void a_second_flush_waits_like_the_first(void **state)
{
    struct cluster *cluster = create(2);

    (void)state;
    cluster->nodes[1].deaf = true;
    send_to_all(cluster, 8, RAMIFY_TREE_AUTO, 1);
    cluster_mark(cluster, 0, engine_flush, NULL);

    const struct transfer *second = cluster_mark(cluster, 0, engine_flush, NULL);

    cluster_run_for(cluster, 0.1);
    assert_int_equal(second->completed_as, 0);
    cluster->nodes[1].deaf = false;
    receive(cluster, 1, 8, 1);
    finish(cluster, 0);
}

static void *nowhere(struct engine_receive *receive, uint64_t length)
{
    (void)receive, (void)length;
    return NULL;
}

static void note_done(void *is_done)
{
    *(bool *)is_done = true;
}

static void an_unwanted_message_is_not_stored(void **state)
{
    struct cluster *cluster = create(2);
    bool is_done = false;
    struct engine_receive unwanted = { .tag = 1,
                                       .place = nowhere,
                                       .done = { note_done, &is_done } };

    (void)state;
    engine_receive(cluster->nodes[1].engine, &unwanted);
    send_to_all(cluster, 16 * MIB, RAMIFY_TREE_AUTO, 1);
    assert_in_range(growth_in(cluster, 0.1), 0, SLACK);
    assert_true(is_done);
    finish(cluster, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declined_data_is_neither_held_nor_sent),
        cmocka_unit_test(small_sends_wait_for_a_full_recipient),
        cmocka_unit_test(a_full_relay_still_serves_its_children),
        cmocka_unit_test(only_a_cycle_of_waits_passes_the_limit),
        cmocka_unit_test(two_blocked_senders_free_each_other),
        cmocka_unit_test(a_full_rank_gives_credit_for_posted_receives),
        cmocka_unit_test(headers_keep_to_the_limit_until_one_behind_them_is_wanted),
        cmocka_unit_test(a_slow_receiver_keeps_to_its_limit),
        cmocka_unit_test(what_fits_does_not_wait_behind_what_does_not),
        cmocka_unit_test(a_fence_leaves_declined_data_where_it_is),
        cmocka_unit_test(a_paused_child_fills_no_relay),
        cmocka_unit_test(a_second_flush_waits_like_the_first),
        cmocka_unit_test(an_unwanted_message_is_not_stored),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
