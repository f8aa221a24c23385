/* The model and the schedules on links of known speed. All times are virtual, and repeat exactly.
 */
#include "support/cluster.h"
#include "support/learned.h"
#include "support/unit.h"

enum {
    MOST = 64
};

#define MIB ((size_t)1 << 20)

static struct link_model fast = { 1e-6, 12.5e9 }, middling = { 3e-5, 1.25e9 },
                         slow = { 2e-4, 25e6 };

static struct transfer *send_one(struct cluster *cluster, size_t length, int priority, int tag)
{
    struct engine_recipient recipient = { 1, priority, (uint64_t)tag };

    cluster_send(
        cluster, 0,
        (struct engine_message){ .length = length, .recipients = &recipient, .recipient_count = 1 },
        tag);
    return cluster_receive(cluster, 1, 0, 0, (uint64_t)tag, length, tag);
}

/* These ranks react at once, though they poll seldom. A fixed latency tells their engines so. */
static struct cluster *start_from(int size, struct link_model links, struct link_model measured)
{
    struct cluster *cluster =
        cluster_create(size, 0,
                       (struct engine_setup){ .peers_listen = true,
                                              .links[LINK_NETWORK].latency = links.latency,
                                              .measured = measured });

    network_pace(cluster->network, links);
    return cluster;
}

/* Rank 0 has sent a few messages. */
static struct cluster *start(int size, struct link_model links)
{
    struct cluster *cluster = start_from(size, links, links);

    for (int i = 0; i < 3; i++) {
        send_one(cluster, 2 * MIB, 0, 0);
        cluster_settle(cluster);
    }
    return cluster;
}

static double time_multicast(struct cluster *cluster, size_t length, struct plan wish)
{
    struct engine_recipient recipients[MOST];
    struct transfer *receives[MOST] = { NULL };
    double begin = network_time(cluster->network), end = 0;

    for (int rank = 1; rank < cluster->size; rank++) {
        recipients[rank] = (struct engine_recipient){ .rank = rank };
        receives[rank] = cluster_receive(cluster, rank, 0, 0, 0, length, 1);
    }
    cluster_send(cluster, 0,
                 (struct engine_message){ .length = length,
                                          .recipients = recipients + 1,
                                          .recipient_count = (uint32_t)cluster->size - 1,
                                          .wish = wish },
                 1);
    for (int rank = 1; rank < MOST && receives[rank] != NULL; rank++) {
        /* A rank that waits for its rail would look settled. */
        while (receives[rank]->completed_as == 0 && network_time(cluster->network) < begin + 100)
            cluster_step(cluster);
        end = receives[rank]->completed_at > end ? receives[rank]->completed_at : end;
    }
    cluster_settle(cluster);
    return end - begin;
}

static void assert_within(double value, double reference, double low, double high)
{
    if (!(value >= reference * low && value <= reference * high))
        fail_msg("%g is %.3f times %g, not %g to %g", value, value / reference, reference, low,
                 high);
}

static void a_measurement_far_too_low_is_mended_within_one_message(void **state)
{
    const struct link_model *links = *state;
    struct cluster *cluster =
        start_from(2, *links, (struct link_model){ links->latency, links->bandwidth / 100 });
    const struct transfer *receive = send_one(cluster, 16 * MIB, 0, 0);

    cluster_settle(cluster);
    assert_within(receive->completed_at, 16 * MIB / links->bandwidth, 1, 1.25);
    assert_within(learned_network(0).bandwidth, links->bandwidth, 0.75, 1.1);
    cluster_destroy(cluster);
}

static void and_also_by_multicasts_alone(void **state)
{
    const struct link_model *links = *state;
    struct cluster *cluster =
        start_from(4, *links, (struct link_model){ links->latency, links->bandwidth / 100 });
    double seconds = 0;

    for (int i = 0; i < 4; i++)
        seconds = time_multicast(cluster, 8 * MIB, (struct plan){ 0 });
    assert_within(seconds, 8 * MIB / links->bandwidth, 1, 1.35);
    cluster_destroy(cluster);
}

static void compare_with_fixed_plans(struct cluster *cluster, size_t length)
{
    double chosen = time_multicast(cluster, length, (struct plan){ 0 });

    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (uint32_t segment = 16 << 10; segment == 16 << 10 || segment <= length; segment *= 4)
            assert_within(chosen, time_multicast(cluster, length, (struct plan){ tree, segment }),
                          0, 1.25);
}

static void auto_is_near_the_best_fixed_plan(void **state)
{
    static const int sizes[] = { 3, 7, 20 };
    static const size_t lengths[] = { 8, 8 << 10, 200 << 10, MIB };

    for (int i = 0; i < COUNT(sizes); i++) {
        struct cluster *cluster = start(sizes[i], *(struct link_model *)*state);

        for (int j = 0; j < COUNT(lengths); j++)
            compare_with_fixed_plans(cluster, lengths[j]);
        cluster_destroy(cluster);
    }
}

static void reaching_all_costs_little_more_than_reaching_one(void **state)
{
    struct cluster *pair = start(2, *(struct link_model *)*state);
    struct cluster *cluster = start(MOST, *(struct link_model *)*state);

    assert_within(time_multicast(cluster, 8 * MIB, (struct plan){ 0 }),
                  time_multicast(pair, 8 * MIB, (struct plan){ 0 }), 0.9, 1.35);
    cluster_destroy(pair);
    cluster_destroy(cluster);
}

/* A few segments and round trips are ahead of it, however much waits. */
static void overtake(const struct link_model *links, size_t bulk_length, size_t urgent_length)
{
    struct cluster *cluster = start(2, *links);
    double bulk_time = 32 * MIB / links->bandwidth, begin = network_time(cluster->network);

    for (size_t sent = 0; sent < 32 * MIB; sent += bulk_length)
        send_one(cluster, bulk_length, 0, 1);
    while (network_time(cluster->network) < begin + bulk_time / 4)
        cluster_step(cluster);
    begin = network_time(cluster->network);

    struct transfer *urgent = send_one(cluster, urgent_length, 1, 2);

    cluster_settle(cluster);
    assert_within(urgent->completed_at - begin, bulk_time, 0, 0.1);
    cluster_destroy(cluster);
}

static void urgent_messages_overtake_bulk_of_any_grain(void **state)
{
    overtake(*state, 4 * MIB, 64 << 10);
    overtake(*state, 4 * MIB, 1000);
    overtake(*state, 2000, 1000);
}

/* Without that, it would get a quarter of the link, behind the others' windows. */
static void other_senders_make_way_for_an_urgent_message(void **state)
{
    const struct link_model *links = *state;
    struct cluster *cluster = start(5, *links);
    struct engine_recipient recipient = { .rank = 1 };
    struct engine_message bulk = { .length = 32 * MIB,
                                   .recipients = &recipient,
                                   .recipient_count = 1 };
    double link_time = 16 * MIB / links->bandwidth;

    for (int rank = 2; rank < cluster->size; rank++) {
        cluster_send(cluster, rank, bulk, rank);
        cluster_receive(cluster, 1, rank, 0, 0, bulk.length, rank);
    }

    double begin = network_time(cluster->network);
    const struct transfer *urgent = send_one(cluster, 16 * MIB, 1, 1);

    cluster_settle(cluster);
    assert_within(urgent->completed_at - begin, link_time, 1, 2.5);
    assert_within(network_time(cluster->network) - begin, 7 * link_time, 1, 1.1);
    cluster_destroy(cluster);
}

static void a_fixed_model_holds(void **state)
{
    struct cluster *cluster = cluster_create(2, 0,
                                             (struct engine_setup){ .peers_listen = true,
                                                                    .links[LINK_NETWORK] = slow,
                                                                    .measured = middling });

    (void)state;
    network_pace(cluster->network, fast);
    send_one(cluster, MIB, 0, 0);
    cluster_settle(cluster);

    struct link_model model = learned_network(0);

    assert_memory_equal(&model, &slow, sizeof(model));
    cluster_destroy(cluster);
}

static void queued_small_messages_share_packets(void **state)
{
    struct cluster *cluster = start(2, fast);
    uint64_t before = network_packets_sent(cluster->network, 0);

    (void)state;
    for (int tag = 0; tag < 1000; tag++)
        send_one(cluster, 64, 0, tag);
    cluster_settle(cluster);
    assert_in_range(network_packets_sent(cluster->network, 0) - before, 1, 50);
    cluster_destroy(cluster);
}

#define ON(links, test)                                          \
    {                                                            \
#test " on " #links " links", test, NULL, NULL, &(links) \
    }
#define ON_ALL(test) ON(fast, test), ON(middling, test), ON(slow, test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(a_measurement_far_too_low_is_mended_within_one_message),
        ON_ALL(and_also_by_multicasts_alone),
        ON_ALL(auto_is_near_the_best_fixed_plan),
        ON_ALL(reaching_all_costs_little_more_than_reaching_one),
        ON_ALL(urgent_messages_overtake_bulk_of_any_grain),
        ON_ALL(other_senders_make_way_for_an_urgent_message),
        cmocka_unit_test(a_fixed_model_holds),
        cmocka_unit_test(queued_small_messages_share_packets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
