/* Multicasts past slow and stalled ranks, in virtual time. */
#include <stdlib.h>

#include "support/cluster.h"
#include "support/rotated.h"
#include "support/unit.h"
#include "util/memory.h"

#define MIB ((size_t)1 << 20)

enum {
    RANKS = 8,
    NOBODY = -1,
};

struct bed {
    struct cluster *cluster;
    struct link_model link;
    ramify_tree tree;
    size_t length;
};

static struct bed create(double bandwidth, ramify_tree tree, size_t length, const int hosts[])
{
    struct link_model link = { .latency = 4e-5, .bandwidth = bandwidth };
    struct bed bed = { cluster_create(RANKS, 1,
                                      (struct engine_setup){ .peers_listen = true,
                                                             .early_limit = 1024 * MIB,
                                                             .relay_limit = 16 * MIB,
                                                             .hosts = hosts,
                                                             .measured = link }),
                       link, tree, length };

    network_pace(bed.cluster->network, link);
    network_charge(bed.cluster->network, (struct network_costs){ .eager_limit = 64 << 10 });
    return bed;
}

static uint64_t adoptions(const struct bed *bed)
{
    return bed->cluster->nodes[0].counters.adoptions;
}

static uint64_t relayed_by(const struct bed *bed, int rank)
{
    return bed->cluster->nodes[rank].counters.relayed_bytes;
}

static void run_until(struct cluster *cluster, const struct transfer *transfer)
{
    for (double start = network_time(cluster->network); transfer->completed_as == 0;) {
        assert_true(network_time(cluster->network) < start + 30);
        cluster_run_for(cluster, 1e-3);
    }
}

/* Returns the link times until all but one rank have the message. A deaf one is left waiting. */
static double multicast(const struct bed *bed, int ignored)
{
    struct cluster *cluster = bed->cluster;
    struct engine_recipient recipients[RANKS - 1];
    const struct transfer *receives[RANKS];
    double start = network_time(cluster->network), end = start;
    double link_time = (double)bed->length / bed->link.bandwidth;

    for (int rank = 1; rank < RANKS; rank++) {
        recipients[rank - 1] = (struct engine_recipient){ .rank = rank };
        receives[rank] = cluster_receive(cluster, rank, 0, 0, 0, bed->length, 1);
    }

    const struct transfer *send =
        cluster_send(cluster, 0,
                     (struct engine_message){ .length = bed->length,
                                              .recipients = recipients,
                                              .recipient_count = RANKS - 1,
                                              .wish.tree = bed->tree },
                     1);
    bool can_end = true;

    for (int rank = 1; rank < RANKS; rank++) {
        can_end &= !cluster->nodes[rank].deaf;
        if (!cluster->nodes[rank].deaf)
            run_until(cluster, receives[rank]);
        if (rank != ignored && receives[rank]->completed_at > end)
            end = receives[rank]->completed_at;
    }
    if (can_end)
        run_until(cluster, send);
    else
        cluster_run_for(cluster, 0.5);
    return (end - start) / link_time;
}

static void finish(const struct bed *bed)
{
    cluster_run_for(bed->cluster, 2);
    cluster_destroy(bed->cluster);
}

static void slow_down_one(double bandwidth, ramify_tree tree, size_t length, int slow)
{
    struct bed bed = create(bandwidth, tree, length, NULL);
    double healthy = multicast(&bed, NOBODY);

    assert_int_equal(adoptions(&bed), 0);
    network_slow_down(bed.cluster->network, slow, 10);
    assert_true(multicast(&bed, slow) < 8);

    uint64_t relayed = relayed_by(&bed, slow);

    for (int round = 0; round < 2; round++)
        assert_true(multicast(&bed, slow) < 1.1 * healthy);
    assert_int_equal(relayed_by(&bed, slow), relayed);
    network_slow_down(bed.cluster->network, slow, 1);
    multicast(&bed, NOBODY);
    assert_true(multicast(&bed, NOBODY) < 1.1 * healthy);
    finish(&bed);
}

static void a_slow_rank_is_a_leaf_until_it_recovers(void **state)
{
    (void)state;
    for (int slow = 1; slow < RANKS; slow++) {
        slow_down_one(12.5e6, RAMIFY_TREE_CHAIN, MIB, slow);
        slow_down_one(12.5e6, RAMIFY_TREE_CIRCULANT, MIB, slow);
    }
    slow_down_one(2.5e6, RAMIFY_TREE_AUTO, 2 * MIB, 2);
    slow_down_one(125e6, RAMIFY_TREE_AUTO, 8 * MIB, 3);
}

static void a_slow_origin_keeps_its_trees(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_CHAIN; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        struct bed bed = create(12.5e6, tree, MIB, NULL);
        double healthy = multicast(&bed, NOBODY);

        cluster_run_for(bed.cluster, 10);
        network_slow_down(bed.cluster->network, 0, 10);
        multicast(&bed, NOBODY);
        multicast(&bed, NOBODY);
        assert_true(multicast(&bed, NOBODY) < 10 * healthy);
        finish(&bed);
    }
}

static void a_stalled_rank_is_waited_for_once(void **state)
{
    static const int pairs[RANKS] = { 0, 0, 2, 2, 4, 4, 6, 6 };

    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_CHAIN; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (int stalled = 1; stalled < 2 * RANKS; stalled += 3) {
            struct bed bed = create(2.5e8, tree, MIB / 2, stalled > RANKS ? pairs : NULL);
            struct node *victim = &bed.cluster->nodes[stalled % RANKS];
            double healthy = multicast(&bed, NOBODY);
            uint64_t share = victim->counters.relayed_bytes;

            victim->deaf = true;
            multicast(&bed, NOBODY);
            assert_int_equal(adoptions(&bed), share > 0);
            assert_true(multicast(&bed, NOBODY) < 1.5 * healthy);
            victim->deaf = false;
            cluster_run_for(bed.cluster, 1);

            uint64_t relayed = victim->counters.relayed_bytes;

            multicast(&bed, NOBODY);
            assert_int_equal(victim->counters.relayed_bytes > relayed, share > 0);
            finish(&bed);
        }
}

/* Each sender gets a seventh of the link, which is no fault of the receiver's. */
static void a_rank_with_many_senders_is_not_slow(void **state)
{
    struct bed bed = create(12.5e6, RAMIFY_TREE_CHAIN, 2 * MIB, NULL);

    (void)state;
    for (int rank = 0; rank < RANKS; rank++)
        if (rank != 1) {
            cluster_receive(bed.cluster, 1, rank, 0, 1, 2 * MIB, 2);
            cluster_send(
                bed.cluster, rank,
                (struct engine_message){ .length = 2 * MIB,
                                         .recipients = &(struct engine_recipient){ 1, 0, 1 },
                                         .recipient_count = 1 },
                2);
        }
    multicast(&bed, NOBODY);
    assert_int_equal(adoptions(&bed), 0);
    assert_int_equal(relayed_by(&bed, 1), 2 * MIB);
    finish(&bed);
}

static void note_done(void *is_done)
{
    *(bool *)is_done = true;
}

static void stalled_peers_keep_nobody_from_packing(void **state)
{
    static unsigned char bytes[6 * MIB];
    struct bed bed = create(1e9, RAMIFY_TREE_AUTO, sizeof(bytes), NULL);
    struct rotated payload = { ROTATED_OPAQUE, bytes, .length = sizeof(bytes) };
    bool is_done[RANKS] = { 0 };
    unsigned char *value = allocate(sizeof(bytes));

    (void)state;
    fill(value, sizeof(bytes), 1);
    span_copy(rotated_span(&payload), (struct span){ value, sizeof(bytes), NULL });
    free(value);
    for (int rank = RANKS - 1; rank > 0; rank--) {
        bed.cluster->nodes[rank].deaf = rank > 1;
        cluster_receive(bed.cluster, rank, 0, 0, 0, sizeof(bytes), 1);
        engine_send(
            bed.cluster->nodes[0].engine,
            &(struct engine_message){ .data = rotated_data(&payload),
                                      .datatype = rotated_datatype(&payload),
                                      .length = sizeof(bytes),
                                      .recipients = &(struct engine_recipient){ .rank = rank },
                                      .recipient_count = 1,
                                      .done = { note_done, &is_done[rank] } });
    }
    cluster_run_for(bed.cluster, 2);
    assert_true(is_done[1]);
    for (int rank = 1; rank < RANKS; rank++) {
        assert_int_equal(is_done[rank], rank == 1);
        bed.cluster->nodes[rank].deaf = false;
    }
    finish(&bed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_rank_is_a_leaf_until_it_recovers),
        cmocka_unit_test(a_slow_origin_keeps_its_trees),
        cmocka_unit_test(a_stalled_rank_is_waited_for_once),
        cmocka_unit_test(a_rank_with_many_senders_is_not_slow),
        cmocka_unit_test(stalled_peers_keep_nobody_from_packing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
