/* Seeded random traffic on few tags: every value must reach its receive, in the order of sending.
 */
#include "engine/wire.h"
#include "support/cluster.h"
#include "support/unit.h"

enum {
    SEEDS = 150,
    MESSAGES = 200,
    MOST_RANKS = 12,
    MOST_REPEATS = 4,
    MOST_RECIPIENTS = 16
};

struct expected {
    int origin, value;
    uint64_t channel, tag;
    size_t length;
};

/* Each rank posts its receives in the order of the sends, but at a time of its own. */
struct agenda {
    struct expected entries[MESSAGES * MOST_REPEATS * MOST_RECIPIENTS];
    int count, posted;
};

static struct agenda agendas[MOST_RANKS];

static void post_receives(struct cluster *cluster, int rank)
{
    struct agenda *agenda = &agendas[rank];

    for (; agenda->posted < agenda->count; agenda->posted++) {
        const struct expected *next = &agenda->entries[agenda->posted];

        cluster_receive(cluster, rank, next->origin, next->channel, next->tag, next->length,
                        next->value);
    }
}

static size_t draw_length(uint64_t *seed)
{
    static const size_t edges[] = { 0, 1, 8, WIRE_EAGER_LIMIT, WIRE_EAGER_LIMIT + 1, 4096 };

    return draw(seed, 2) ? edges[draw(seed, COUNT(edges))] : (size_t)draw(seed, 30000);
}

static void send_one(struct cluster *cluster, uint64_t *seed, int origin, size_t length, int value)
{
    static const uint64_t tags[] = { 0, UINT64_C(1) << 32, UINT64_MAX };
    static const char identities[MESSAGES];
    struct engine_recipient recipients[MOST_RECIPIENTS];
    struct engine_message message = { .length = length, .recipients = recipients };

    message.identity = draw(seed, 4) > 0 ? &identities[value] : NULL;
    message.channel = (uint64_t)draw(seed, 2);
    message.synchronous = draw(seed, 8) == 0;
    message.recipient_count =
        message.synchronous || draw(seed, 3) > 0 ? 1 : (uint32_t)draw(seed, MOST_RECIPIENTS + 1);
    message.wish.tree = (ramify_tree)draw(seed, RAMIFY_TREE_CIRCULANT + 1);
    message.wish.segment_size = 1024 * (uint32_t)draw(seed, 5);
    for (uint32_t i = 0; i < message.recipient_count; i++) {
        struct agenda *agenda = &agendas[recipients[i].rank = draw(seed, cluster->size)];

        recipients[i].priority = draw(seed, 5) - 2;
        recipients[i].tag = tags[draw(seed, COUNT(tags))];
        agenda->entries[agenda->count++] =
            (struct expected){ origin, value, message.channel, recipients[i].tag, message.length };
    }
    if (draw(seed, 2))
        for (int rank = draw(seed, 4); rank < cluster->size; rank += 4)
            post_receives(cluster, rank);
    cluster_send(cluster, origin, message, value);
}

static void send_value(struct cluster *cluster, uint64_t *seed, int value)
{
    int origin = draw(seed, cluster->size);
    size_t length = draw_length(seed);

    for (int sends = 1 + draw(seed, MOST_REPEATS); sends > 0; sends--)
        send_one(cluster, seed, origin, length, value);
}

static void exchange(uint64_t seed, bool peers_listen)
{
    static const int hosts[MOST_RANKS] = { 0, 1, 0, 3, 3, 5, 0, 7, 1, 9, 3, 0 };
    struct cluster *cluster =
        cluster_create(1 + (int)(seed % MOST_RANKS), seed,
                       (struct engine_setup){ .peers_listen = peers_listen,
                                              .hosts = seed % 3 == 0 ? NULL : hosts });

    for (int rank = 0; rank < cluster->size; rank++)
        agendas[rank].count = agendas[rank].posted = 0;
    for (int value = 0; value < MESSAGES; value++) {
        int somebody = draw(&seed, cluster->size);

        send_value(cluster, &seed, value);
        cluster->nodes[somebody].deaf = draw(&seed, 3) == 0;
        if (draw(&seed, 20) == 0)
            cluster_mark(cluster, somebody, draw(&seed, 2) ? engine_flush : engine_fence, NULL);
        for (int steps = draw(&seed, 4); steps > 0; steps--)
            cluster_step(cluster);
    }
    for (int rank = 0; rank < cluster->size; rank++) {
        cluster->nodes[rank].deaf = false;
        post_receives(cluster, rank);
    }
    cluster_settle(cluster);
    for (int rank = 0; rank < cluster->size; rank++)
        assert_int_equal(cluster->nodes[rank].counters.receives, agendas[rank].count);
    cluster_destroy(cluster);
}

static void with_trees(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        exchange(seed, true);
}

static void with_direct_sends(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 5; seed++)
        exchange(seed, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_trees),
        cmocka_unit_test(with_direct_sends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
