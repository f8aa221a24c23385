/* The choice of a tree and a chunk size. */
#include "schedule/plan.h"

#include "schedule/tree.h"
#include "support/unit.h"

static const struct plan any = { RAMIFY_TREE_AUTO, 0 };

static void wishes_are_kept(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_BINOMIAL; tree++)
        assert_int_equal(plan_choose((struct plan){ tree, 0 }, 1 << 20, 9).tree, tree);
    assert_int_equal(plan_choose((struct plan){ RAMIFY_TREE_AUTO, 5000 }, 1 << 20, 9).chunk_size,
                     5000);
}

static void every_plan_is_complete(void **state)
{
    (void)state;
    for (int bits = 0; bits < 64; bits++)
        for (uint32_t recipients = 0; recipients < 1 << 24; recipients = 2 * recipients + 1) {
            struct plan plan = plan_choose(any, (UINT64_C(1) << bits) - 1, recipients);

            assert_in_range(plan.tree, RAMIFY_TREE_FLAT, RAMIFY_TREE_BINOMIAL);
            assert_in_range(plan.chunk_size, 1024, 1 << 20);
        }
}

static void small_messages_to_few_go_directly(void **state)
{
    (void)state;
    for (uint32_t recipients = 1; recipients <= 4; recipients++)
        assert_int_equal(tree_depth(plan_choose(any, 64, recipients).tree, recipients), 1);
}

static void small_messages_to_many_take_a_shallow_tree(void **state)
{
    ramify_tree tree = plan_choose(any, 64, 1000).tree;

    (void)state;
    assert_true(tree_depth(tree, 1000) <= 10 && tree_fan_out(tree, 1000) <= 10);
}

static void large_messages_leave_the_origin_once(void **state)
{
    (void)state;
    for (uint32_t recipients = 2; recipients <= 300; recipients++)
        assert_int_equal(plan_choose(any, 64 << 20, recipients).tree, RAMIFY_TREE_CHAIN);
}

static void longer_chains_get_smaller_chunks(void **state)
{
    struct plan chain = { RAMIFY_TREE_CHAIN, 0 };

    (void)state;
    assert_true(plan_choose(chain, 8 << 20, 30).chunk_size <
                plan_choose(chain, 8 << 20, 3).chunk_size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wishes_are_kept),
        cmocka_unit_test(every_plan_is_complete),
        cmocka_unit_test(small_messages_to_few_go_directly),
        cmocka_unit_test(small_messages_to_many_take_a_shallow_tree),
        cmocka_unit_test(large_messages_leave_the_origin_once),
        cmocka_unit_test(longer_chains_get_smaller_chunks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
