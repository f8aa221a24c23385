/* Real engines carry every tree to 1 to 300 recipients: each gets each segment exactly once. */
#include "schedule/tree.h"
#include "support/cluster.h"
#include "support/unit.h"

enum {
    MOST = 300,
    SEGMENT = PLAN_LARGEST_EAGER + 8, /* so that the link sees each segment */
    SEGMENTS = 3,
    LENGTH = SEGMENTS * SEGMENT - 5
};

static void multicast(ramify_tree tree, int count)
{
    struct cluster *cluster =
        cluster_create(count + 1, (uint64_t)count, (struct engine_setup){ .peers_listen = true });
    struct engine_recipient recipients[MOST];
    uint64_t seed = tree, relayed = 0;
    int origin = draw(&seed, count + 1);

    for (int i = 0; i < count; i++)
        recipients[i] = (struct engine_recipient){ .rank = i < origin ? i : i + 1,
                                                   .priority = draw(&seed, 7) - 3,
                                                   .tag = (uint64_t)i };
    cluster_send(cluster, origin,
                 (struct engine_message){ .length = LENGTH,
                                          .recipients = recipients,
                                          .recipient_count = (uint32_t)count,
                                          .wish = { tree, SEGMENT } },
                 count);
    /* The receives come before, during and after the data. */
    for (int i = 0; i < count; i++) {
        if (i == count / 3 || draw(&seed, 16) == 0)
            cluster_step(cluster);
        if (i == count - count / 3)
            cluster_settle(cluster);
        cluster_receive(cluster, recipients[i].rank, origin, 0, recipients[i].tag, LENGTH, count);
    }
    cluster_settle(cluster);

    /* Every byte was right, so as many segments as there are can only be each of them once. */
    for (int rank = 0; rank <= count; rank++) {
        assert_int_equal(network_segments_received(cluster->network, rank),
                         rank == origin ? 0 : SEGMENTS);
        relayed += cluster->nodes[rank].counters.relayed_bytes;
    }
    assert_int_equal(cluster->nodes[origin].counters.sent_bytes + relayed,
                     (uint64_t)count * LENGTH);
    if (tree == RAMIFY_TREE_CIRCULANT) /* the origin sends in every round */
        assert_int_equal(network_segments_sent(cluster->network, origin),
                         SEGMENTS - 1 + tree_fan_out(tree, (uint32_t)count));
    else if (tree != RAMIFY_TREE_AUTO)
        assert_int_equal(network_segments_sent(cluster->network, origin),
                         SEGMENTS * tree_fan_out(tree, (uint32_t)count));
    cluster_destroy(cluster);
}

static void every_fan_out(void **state)
{
    for (int count = 1; count <= MOST; count++)
        multicast(*(ramify_tree *)*state, count);
}

#define TREE(name, tree)                                \
    {                                                   \
        name, every_fan_out, NULL, NULL, &(ramify_tree) \
        {                                               \
            tree                                        \
        }                                               \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE("auto", RAMIFY_TREE_AUTO),         TREE("flat", RAMIFY_TREE_FLAT),
        TREE("chain", RAMIFY_TREE_CHAIN),       TREE("binary", RAMIFY_TREE_BINARY),
        TREE("binomial", RAMIFY_TREE_BINOMIAL), TREE("circulant", RAMIFY_TREE_CIRCULANT),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
