/* What `ramify explain` foretells is what engines do on a simulated network. */
#include "tools/explain/forecast.h"

#include "support/cluster.h"
#include "support/unit.h"

enum {
    MOST_RANKS = 24
};

static const struct link_model wire = { 5e-6, 1.25e9 }, memory = { 5e-7, 1e10 };

struct trial {
    int hosts[MOST_RANKS];
    struct forecast forecast;
    struct tally_link links[MOST_RANKS][MOST_RANKS];
    double seconds;
};

static void run_engines(struct trial *trial, const struct route_terms *terms)
{
    struct engine_recipient recipients[MOST_RANKS];
    struct transfer *receives[MOST_RANKS];
    struct cluster *cluster = cluster_create(terms->ranks, 1,
                                             (struct engine_setup){ .peers_listen = true,
                                                                    .hosts = terms->hosts,
                                                                    .links = { memory, wire } });

    network_pace(cluster->network, wire);
    for (int rank = 1; rank < terms->ranks; rank++) {
        recipients[rank - 1] = (struct engine_recipient){ .rank = rank };
        receives[rank] = cluster_receive(cluster, rank, 0, 0, 0, terms->length, 1);
    }
    cluster_send(cluster, 0,
                 (struct engine_message){ .length = terms->length,
                                          .recipients = recipients,
                                          .recipient_count = (uint32_t)terms->ranks - 1,
                                          .wish = terms->wish },
                 1);
    cluster_settle(cluster);
    for (int rank = 1; rank < terms->ranks; rank++)
        if (receives[rank]->completed_at > trial->seconds)
            trial->seconds = receives[rank]->completed_at;
    for (int from = 0; from < terms->ranks; from++)
        for (int to = 0; to < terms->ranks; to++)
            trial->links[from][to] = cluster->nodes[from].tally->links[to];
    cluster_destroy(cluster);
}

static void start_trial(struct trial *trial, int ranks, int per_host, uint64_t length,
                        ramify_tree tree)
{
    struct route_terms terms = { .ranks = ranks,
                                 .hosts = trial->hosts,
                                 .links = { memory, wire },
                                 .length = length,
                                 .wish.tree = tree };

    *trial = (struct trial){ 0 };
    for (int rank = 0; rank < ranks; rank++)
        trial->hosts[rank] = rank / per_host;
    trial->forecast = forecast_make(&terms);
    run_engines(trial, &terms);
}

static void check_edges(int ranks, int per_host, uint64_t length, ramify_tree tree)
{
    uint64_t foretold[MOST_RANKS][MOST_RANKS] = { 0 }, from_origin = 0;
    struct trial trial;

    start_trial(&trial, ranks, per_host, length, tree);
    for (size_t i = 0; i < trial.forecast.edge_count; i++) {
        const struct edge *edge = &trial.forecast.edges[i];

        foretold[edge->from][edge->to] = edge->bytes;
    }
    for (int to = 1; to < ranks; to++) {
        for (int from = 0; from < ranks; from++)
            assert_int_equal(trial.links[from][to].bytes, foretold[from][to]);
        assert_int_equal(trial.links[0][to].logical_bytes, length);
        from_origin += foretold[0][to];
    }
    assert_int_equal(trial.forecast.origin_bytes, from_origin);
    forecast_free(&trial.forecast);
}

static void each_link_carries_what_was_foretold(void **state)
{
    static const uint64_t lengths[] = { 0, 8, 3000, 40000, 200001 };
    static const int jobs[][2] = { { 2, 1 }, { 3, 1 }, { 7, 7 }, { 11, 1 }, { 14, 3 }, { 24, 4 } };

    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_AUTO; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (int job = 0; job < COUNT(jobs); job++)
            for (int i = 0; i < COUNT(lengths); i++)
                check_edges(jobs[job][0], jobs[job][1], lengths[i], tree);
}

/* In virtual time. That network has no links within a host. */
static void large_messages_take_the_predicted_time(void **state)
{
    struct trial trial;

    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_AUTO; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        start_trial(&trial, 12, 1, 1 << 20, tree);
        assert_in_range(100 * trial.seconds / trial.forecast.seconds, 85, 115);
        forecast_free(&trial.forecast);
    }
}

static double predict(int ranks, int per_host, struct link_model host_links)
{
    int hosts[MOST_RANKS];

    for (int rank = 0; rank < ranks; rank++)
        hosts[rank] = rank / per_host;

    struct forecast forecast =
        forecast_make(&(struct route_terms){ .ranks = ranks,
                                             .hosts = hosts,
                                             .links = { host_links, wire },
                                             .length = 16 << 20,
                                             .wish = { RAMIFY_TREE_CHAIN, 32 << 10 } });

    forecast_free(&forecast);
    return forecast.seconds;
}

static void the_slower_class_of_links_sets_the_time(void **state)
{
    struct link_model slow = { wire.latency, wire.bandwidth / 10 };
    double network_alone = predict(6, 1, memory);

    (void)state;
    assert_true(predict(24, 4, memory) > network_alone);
    assert_true(predict(24, 4, memory) < 1.01 * network_alone);
    assert_in_range(predict(24, 4, slow) / network_alone, 8, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_link_carries_what_was_foretold),
        cmocka_unit_test(large_messages_take_the_predicted_time),
        cmocka_unit_test(the_slower_class_of_links_sets_the_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
