/* Which of a device's bytes the engine copies to the host, and into what. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/cluster.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    RANKS = 5,
    SEGMENT = 16 << 10,
    LENGTH = 16 * SEGMENT + 13,
    SEEDS = 10,
};

static struct gpu {
    struct device device;
    unsigned pins, unpins;
    unsigned char bytes[LENGTH];
    struct engine_receive receive;
    size_t length;
    bool is_complete;
} gpus[RANKS];

static void copy(struct device *device, struct span to, struct span from)
{
    (void)device;
    assert_int_equal(to.length, from.length);
    memcpy(to.bytes, from.bytes, to.length);
}

static bool pin(void *bytes, size_t size, void *gpu)
{
    assert_int_equal(((uintptr_t)bytes | size) % (size_t)sysconf(_SC_PAGESIZE), 0);
    ((struct gpu *)gpu)->pins++;
    return true;
}

static void unpin(void *bytes, void *gpu)
{
    (void)bytes;
    ((struct gpu *)gpu)->unpins++;
}

static struct cluster *start(uint64_t seed, struct engine_setup setup)
{
    setup.peers_listen = true;

    struct cluster *cluster = cluster_create(RANKS, seed, setup);

    for (int rank = 0; rank < RANKS; rank++) {
        gpus[rank] = (struct gpu){ .device = { copy, pin, unpin, .argument = &gpus[rank] } };
        engine_use_device(cluster->nodes[rank].engine, &gpus[rank].device);
    }
    return cluster;
}

static void stop(struct cluster *cluster)
{
    cluster_destroy(cluster);
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(gpus[rank].pins, gpus[rank].unpins);
}

static void *place(struct engine_receive *receive, uint64_t length)
{
    struct gpu *gpu = CONTAINER_OF(receive, struct gpu, receive);

    gpu->length = length;
    return gpu->bytes;
}

/* The bytes are then overwritten, as a program may do. */
static void check_and_complete(void *argument)
{
    struct gpu *gpu = argument;

    assert_int_equal(first_difference(gpu->bytes, gpu->length, 1), gpu->length);
    memset(gpu->bytes, 0, LENGTH);
    gpu->is_complete = true;
}

static void receive(struct cluster *cluster, int rank)
{
    struct gpu *gpu = &gpus[rank];

    gpu->is_complete = false;
    gpu->receive = (struct engine_receive){ .place = place,
                                            .datatype = &datatype_on_device,
                                            .done = { check_and_complete, gpu } };
    engine_receive(cluster->nodes[rank].engine, &gpu->receive);
}

static void receive_everywhere(struct cluster *cluster)
{
    for (int rank = 1; rank < RANKS; rank++)
        receive(cluster, rank);
}

/* A chain goes in the order of the ranks. */
static void multicast(struct cluster *cluster, size_t length, ramify_tree tree)
{
    static const struct engine_recipient others[] = {
        { 1, 4, 0 }, { 2, 3, 0 }, { 3, 2, 0 }, { 4, 1, 0 }
    };

    fill(gpus[0].bytes, length, 1);
    gpus[0].length = length;
    gpus[0].is_complete = false;
    engine_send(cluster->nodes[0].engine,
                &(struct engine_message){ .data = gpus[0].bytes,
                                          .datatype = &datatype_on_device,
                                          .length = length,
                                          .recipients = others,
                                          .recipient_count = RANKS - 1,
                                          .wish = { tree, SEGMENT },
                                          .done = { check_and_complete, &gpus[0] } });
}

static void settle_all(struct cluster *cluster)
{
    cluster_settle(cluster);
    for (int rank = 0; rank < RANKS; rank++)
        assert_true(gpus[rank].is_complete);
}

static uint64_t copied_by_all(void)
{
    uint64_t bytes = 0;

    for (int rank = 0; rank < RANKS; rank++)
        bytes += gpus[rank].device.copied_bytes;
    return bytes;
}

static const int one_host[RANKS];

static void posted_receives_take_no_copy(void **state)
{
    static const size_t lengths[] = { PLAN_LARGEST_EAGER + 1, SEGMENT, SEGMENT + 1, LENGTH };

    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
            struct cluster *cluster = start(seed, (struct engine_setup){ .hosts = one_host });
            uint64_t relayed = 0;

            for (int i = 0; i < COUNT(lengths); i++) {
                receive_everywhere(cluster);
                multicast(cluster, lengths[i], tree);
                settle_all(cluster);
            }
            for (int rank = 1; rank < RANKS; rank++)
                relayed += cluster->nodes[rank].counters.relayed_bytes;
            assert_int_equal(relayed > 0, tree != RAMIFY_TREE_FLAT);
            assert_int_equal(copied_by_all(), 0);
            stop(cluster);
        }
}

static void an_eager_payload_is_copied_once_on_each_rank(void **state)
{
    struct cluster *cluster = start(1, (struct engine_setup){ 0 });

    (void)state;
    receive_everywhere(cluster);
    multicast(cluster, 100, RAMIFY_TREE_CHAIN);
    settle_all(cluster);
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(gpus[rank].device.copied_bytes, 100);
    stop(cluster);
}

static void early_data_waits_in_a_pinned_block_that_is_used_again(void **state)
{
    struct cluster *cluster = start(1, (struct engine_setup){ 0 });

    (void)state;
    for (int round = 1; round <= 3; round++) {
        multicast(cluster, LENGTH, RAMIFY_TREE_CHAIN);
        cluster_settle(cluster);
        receive_everywhere(cluster);
        settle_all(cluster);
        for (int rank = 1; rank < RANKS; rank++) {
            assert_int_equal(gpus[rank].device.copied_bytes, round * LENGTH);
            assert_int_equal(gpus[rank].pins, 1);
        }
    }
    stop(cluster);
}

static void data_for_the_host_pins_nothing(void **state)
{
    struct cluster *cluster = start(1, (struct engine_setup){ 0 });
    struct engine_message message = { .length = LENGTH,
                                      .recipients = &(struct engine_recipient){ .rank = 1 },
                                      .recipient_count = 1 };

    (void)state;
    cluster_send(cluster, 0, message, 1);
    cluster_settle(cluster);
    cluster_receive(cluster, 1, 0, 0, 0, LENGTH, 1);
    cluster_settle(cluster);
    assert_int_equal(gpus[1].pins, 0);
    stop(cluster);
}

static void a_silent_child_does_not_keep_its_relays_receive(void **state)
{
    static const size_t lengths[] = { SEGMENT, LENGTH };

    (void)state;
    for (int i = 0; i < COUNT(lengths); i++) {
        struct cluster *cluster = start(1, (struct engine_setup){ .hosts = one_host });

        receive_everywhere(cluster);
        cluster->nodes[2].deaf = true;
        multicast(cluster, lengths[i], RAMIFY_TREE_CHAIN);
        for (int step = 0; step < 1000 && !gpus[1].is_complete; step++) {
            cluster_settle(cluster);
            network_skip(cluster->network, 0.01);
        }
        assert_true(gpus[1].is_complete);
        cluster->nodes[2].deaf = false;
        settle_all(cluster);
        stop(cluster);
    }
}

/* The child answers the header, and then takes nothing more. */
static void a_child_that_lags_is_served_from_pinned_copies(void **state)
{
    struct link_model slow = { .latency = 1e-4, .bandwidth = 1e7 };
    struct cluster *cluster = start(1, (struct engine_setup){ .links[LINK_NETWORK] = slow });

    (void)state;
    network_pace(cluster->network, slow);
    receive_everywhere(cluster);
    multicast(cluster, LENGTH, RAMIFY_TREE_CHAIN);
    while (network_segments_sent(cluster->network, 1) == 0)
        assert_true(cluster_step(cluster));
    cluster->nodes[2].deaf = true;
    cluster_settle(cluster);
    cluster->nodes[2].deaf = false;
    settle_all(cluster);
    assert_in_range(gpus[1].device.copied_bytes, 1, LENGTH);
    assert_int_not_equal(gpus[1].pins, 0);
    stop(cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(posted_receives_take_no_copy),
        cmocka_unit_test(an_eager_payload_is_copied_once_on_each_rank),
        cmocka_unit_test(early_data_waits_in_a_pinned_block_that_is_used_again),
        cmocka_unit_test(data_for_the_host_pins_nothing),
        cmocka_unit_test(a_silent_child_does_not_keep_its_relays_receive),
        cmocka_unit_test(a_child_that_lags_is_served_from_pinned_copies),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
