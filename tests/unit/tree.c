/* The arithmetic of trees, against counts made by walking them. */
#include "schedule/tree.h"

#include <stdbool.h>

#include "support/unit.h"

enum {
    MOST = 300
};

static void parents_follow_each_shape(void **state)
{
    static const uint32_t parents[][8] = {
        [RAMIFY_TREE_FLAT] = { 0, 0, 0, 0, 0, 0, 0, 0 },
        [RAMIFY_TREE_CHAIN] = { 0, 1, 2, 3, 4, 5, 6, 7 },
        [RAMIFY_TREE_BINARY] = { 0, 0, 1, 1, 2, 2, 3, 3 },
        [RAMIFY_TREE_BINOMIAL] = { 0, 0, 1, 0, 1, 2, 3, 0 },
    };

    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_BINOMIAL; tree++)
        for (uint32_t position = 1; position <= 8; position++)
            assert_int_equal(tree_parent(tree, 8, position), parents[tree][position - 1]);
}

static void check_measures(ramify_tree tree, uint32_t recipients)
{
    uint32_t depths[MOST + 1] = { 0 }, children[MOST + 1] = { 0 }, deepest = 0;

    for (uint32_t position = 1; position <= recipients; position++) {
        uint32_t parent = tree_parent(tree, recipients, position);

        assert_true(parent < position);
        children[parent]++;
        depths[position] = depths[parent] + 1;
        deepest = depths[position] > deepest ? depths[position] : deepest;
    }
    if (tree == RAMIFY_TREE_CIRCULANT)
        assert_true(deepest <= tree_depth(tree, recipients));
    else
        assert_int_equal(tree_depth(tree, recipients), deepest);
    assert_int_equal(tree_fan_out(tree, recipients), children[0]);
    for (uint32_t position = 1; position <= recipients; position++)
        assert_true(children[position] <= children[0]);
}

static void depth_and_fan_out_are_exact(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (uint32_t recipients = 0; recipients <= MOST; recipients++)
            check_measures(tree, recipients);
}

/* Read the route as the relays do: the nearest earlier stop whose span covers one is its parent. */
static void check_route(ramify_tree tree, uint32_t recipients)
{
    struct tree_place places[MOST];
    uint32_t parents[MOST] = { 0 }, position_at[MOST] = { 0 }, last_child[MOST + 1] = { 0 };

    for (uint32_t position = 1; position <= recipients; position++)
        parents[position - 1] = tree_parent(tree, recipients, position);
    tree_lay_out(parents, recipients, places);
    for (uint32_t position = 1; position <= recipients; position++) {
        struct tree_place place = places[position - 1];

        assert_true(place.index + place.descendants < recipients);
        assert_int_equal(position_at[place.index], 0);
        position_at[place.index] = position;
    }
    for (uint32_t index = 0; index < recipients; index++) {
        uint32_t parent = 0;

        for (uint32_t earlier = 0; earlier < index; earlier++)
            if (earlier + places[position_at[earlier] - 1].descendants >= index)
                parent = position_at[earlier];
        assert_int_equal(parent, tree_parent(tree, recipients, position_at[index]));
        assert_true(position_at[index] > last_child[parent]);
        last_child[parent] = position_at[index];
    }
}

static void routes_list_everybody_once_below_their_parents(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        for (uint32_t recipients = 1; recipients <= MOST; recipients++)
            check_route(tree, recipients);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parents_follow_each_shape),
        cmocka_unit_test(depth_and_fan_out_are_exact),
        cmocka_unit_test(routes_list_everybody_once_below_their_parents),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
