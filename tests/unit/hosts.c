/* Who relays: one rank for each host and switch, and different ranks for concurrent multicasts. */
#include <stdlib.h>

#include "support/cluster.h"
#include "support/unit.h"
#include "util/fabric.h"
#include "util/memory.h"

enum {
    RANKS = 24,
    SEGMENT = 16 << 10,
    LENGTH = 12 * SEGMENT
};

static void multicast(struct cluster *cluster, int origin, ramify_tree tree, uint64_t seed)
{
    struct engine_recipient recipients[RANKS];
    uint32_t count = 0;

    for (int rank = 0; rank < cluster->size; rank++)
        if (rank != origin) {
            recipients[count++] =
                (struct engine_recipient){ rank, seed > 0 ? draw(&seed, 3) : 0, 0 };
            cluster_receive(cluster, rank, origin, 0, 0, LENGTH, 1);
        }
    cluster_send(cluster, origin,
                 (struct engine_message){ .length = LENGTH,
                                          .recipients = recipients,
                                          .recipient_count = count,
                                          .wish = { tree, SEGMENT } },
                 1);
}

static void check_entries(ramify_tree tree, uint64_t seed)
{
    int hosts[RANKS], origin = draw(&seed, RANKS), host_count = 1 + draw(&seed, RANKS / 2);
    uint64_t entered[RANKS] = { 0 };

    for (int rank = 0; rank < RANKS; rank++)
        hosts[rank] = draw(&seed, host_count);

    struct cluster *cluster =
        cluster_create(RANKS, seed, (struct engine_setup){ .peers_listen = true, .hosts = hosts });

    multicast(cluster, origin, tree, seed);
    cluster_settle(cluster);
    for (int from = 0; from < RANKS; from++)
        for (int to = 0; to < RANKS; to++)
            if (hosts[from] != hosts[to])
                entered[hosts[to]] += network_bytes_between(cluster->network, from, to);
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(entered[hosts[rank]] / LENGTH, hosts[rank] != hosts[origin]);
    cluster_destroy(cluster);
}

static void a_payload_enters_each_host_once(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_AUTO; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (uint64_t seed = 0; seed < 12 && tree != RAMIFY_TREE_FLAT; seed++)
            check_entries(tree, seed);
}

/* Ranks are dealt to the switches in turn, two to a host. */
static void check_uplinks(ramify_tree tree, int switches, uint64_t seed)
{
    struct fabric *fabric = allocate(sizeof(*fabric) + RANKS * sizeof(struct site));
    int hosts[RANKS], origin = draw(&seed, RANKS);
    uint64_t down[RANKS] = { 0 }, up[RANKS] = { 0 };

    fabric->uplink_share = 0.25;
    for (int rank = 0; rank < RANKS; rank++) {
        int host = rank / 2, leaf = host % switches;

        hosts[rank] = 2 * host;
        fabric->sites[rank] =
            (struct site){ leaf, leaf * (RANKS / switches) + host / switches * 2 + rank % 2 };
    }

    struct cluster *cluster =
        cluster_create(RANKS, seed,
                       (struct engine_setup){ .peers_listen = true,
                                              .hosts = hosts,
                                              .fabric = fabric,
                                              .measured = { 1e-6, seed % 2 ? 1e8 : 1e10 } });

    multicast(cluster, origin, tree, seed);
    cluster_settle(cluster);
    for (int from = 0; from < RANKS; from++)
        for (int to = 0; to < RANKS; to++)
            if (fabric->sites[from].leaf != fabric->sites[to].leaf) {
                up[fabric->sites[from].leaf] += network_bytes_between(cluster->network, from, to);
                down[fabric->sites[to].leaf] += network_bytes_between(cluster->network, from, to);
            }
    for (int leaf = 0; leaf < switches; leaf++) {
        assert_int_equal(down[leaf] / LENGTH, leaf != fabric->sites[origin].leaf);
        assert_true(tree != RAMIFY_TREE_AUTO || up[leaf] / LENGTH <= 1);
    }
    cluster_destroy(cluster);
    free(fabric);
}

static void a_payload_crosses_each_uplink_once(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_AUTO; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (uint64_t seed = 0; seed < 9 && tree != RAMIFY_TREE_FLAT; seed++)
            check_uplinks(tree, 2 + 2 * (int)(seed % 3), seed);
}

/* In one binary tree, half of the recipients relay twice and the others not at all. */
static void concurrent_multicasts_spread_their_relaying(void **state)
{
    enum {
        MULTICASTS = 16
    };
    struct cluster *cluster = cluster_create(8, 1, (struct engine_setup){ .peers_listen = true });

    (void)state;
    for (int i = 0; i < MULTICASTS; i++)
        multicast(cluster, 0, RAMIFY_TREE_BINARY, 0);
    cluster_settle(cluster);
    for (int rank = 1; rank < cluster->size; rank++)
        assert_in_range(cluster->nodes[rank].counters.relayed_bytes / LENGTH, MULTICASTS / 4,
                        MULTICASTS);
    cluster_destroy(cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_enters_each_host_once),
        cmocka_unit_test(a_payload_crosses_each_uplink_once),
        cmocka_unit_test(concurrent_multicasts_spread_their_relaying),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
