/* The overlay reaches every rank from every other, in an order that lets each hop go once. */
#include <stdlib.h>

#include "exchange/overlay.h"
#include "support/pattern.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    MOST_RANKS = 1100
};

static struct overlay *overlays[MOST_RANKS];

static unsigned inlet_from(const struct overlay *overlay, int source)
{
    unsigned inlet = 0;

    while (inlet < overlay->inlet_count && overlay->inlets[inlet] != source)
        inlet++;
    assert_true(inlet < overlay->inlet_count);
    return inlet;
}

/* Each bundle on the way waits for the one before it. Returns the hops. */
static int follow(int source, int target)
{
    int hops = 0;

    for (unsigned had = 0; source != target; hops++) {
        unsigned index = overlay_outlet_for(overlays[source], target);

        assert_true(index < overlays[source]->outlet_count);

        struct outlet outlet = overlays[source]->outlets[index];

        assert_true(outlet.after >= had);
        had = inlet_from(overlays[outlet.rank], source) + 1;
        source = outlet.rank;
    }
    return hops;
}

struct cost {
    int bundles, between_hosts, hops;
};

static struct cost survey(int size, const int hosts[])
{
    struct cost cost = { 0 };
    int inlets = 0;

    for (int rank = 0; rank < size; rank++)
        overlays[rank] = overlay_create(rank, size, hosts);
    for (int rank = 0; rank < size; rank++) {
        inlets += (int)overlays[rank]->inlet_count;
        for (unsigned i = 0; i < overlays[rank]->outlet_count; i++) {
            cost.bundles++;
            cost.between_hosts += hosts[overlays[rank]->outlets[i].rank] != hosts[rank];
            inlet_from(overlays[overlays[rank]->outlets[i].rank], rank);
        }
        for (int target = 0; target < size; target++) {
            int hops = follow(rank, target);

            cost.hops = hops > cost.hops ? hops : cost.hops;
        }
    }
    assert_int_equal(inlets, cost.bundles);
    for (int rank = 0; rank < size; rank++)
        free(overlays[rank]);
    return cost;
}

static void assert_cost(int host_count, int per_host, struct cost expected)
{
    int hosts[MOST_RANKS];

    for (int rank = 0; rank < host_count * per_host; rank++)
        hosts[rank] = rank % host_count;

    struct cost cost = survey(host_count * per_host, hosts);

    assert_int_equal(cost.bundles, expected.bundles);
    assert_int_equal(cost.between_hosts, expected.between_hosts);
    assert_int_equal(cost.hops, expected.hops);
}

static void regular_placements_cost_what_they_should(void **state)
{
    (void)state;
    assert_cost(1, 1, (struct cost){ 0, 0, 0 });
    assert_cost(1, 2, (struct cost){ 2, 0, 1 });
    assert_cost(4, 1, (struct cost){ 12, 12, 1 });
    assert_cost(1, 128, (struct cost){ 254, 0, 4 });
    assert_cost(4, 8, (struct cost){ 68, 12, 3 });
    assert_cost(64, 1, (struct cost){ 168, 168, 3 });
    assert_cost(1024, 1, (struct cost){ 2 * 896 + 128 * 15, 2 * 896 + 128 * 15, 5 });
}

static void any_placement_is_connected(void **state)
{
    int hosts[MOST_RANKS];

    (void)state;
    for (uint64_t seed = 1, trial = 0; trial < 300; trial++) {
        int size = 1 + draw(&seed, 150), crowding = draw(&seed, 11);

        for (int rank = 0; rank < size; rank++)
            hosts[rank] = rank > 0 && draw(&seed, 10) < crowding ? hosts[draw(&seed, rank)] : rank;
        survey(size, hosts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regular_placements_cost_what_they_should),
        cmocka_unit_test(any_placement_is_connected),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
