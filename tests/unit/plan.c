/* The choice of a schedule and a segment size. */
#include "schedule/plan.h"

#include "schedule/tree.h"
#include "support/unit.h"

static const struct plan any = { RAMIFY_TREE_AUTO, 0 };
static const struct link_model fast = { 1e-6, 12.5e9 }, slow = { 2e-4, 25e6 };

static struct plan choose(struct plan wish, uint64_t length, uint32_t recipients,
                          struct link_model link)
{
    return plan_choose(wish, &(struct plan_terms){ length, recipients, link, .feed = 0 });
}

static void wishes_are_kept(void **state)
{
    (void)state;
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++)
        assert_int_equal(choose((struct plan){ tree, 0 }, 1 << 20, 9, fast).tree, tree);
    assert_int_equal(choose((struct plan){ RAMIFY_TREE_AUTO, 5000 }, 1 << 20, 9, fast).segment_size,
                     5000);
}

static void every_plan_is_complete(void **state)
{
    (void)state;
    for (int bits = 0; bits < 64; bits++)
        for (uint32_t recipients = 0; recipients < 1 << 24; recipients = 2 * recipients + 1) {
            struct plan plan =
                choose(any, (UINT64_C(1) << bits) - 1, recipients, bits % 2 ? fast : slow);

            assert_in_range(plan.tree, RAMIFY_TREE_FLAT, RAMIFY_TREE_CIRCULANT);
            assert_in_range(plan.segment_size, 1024, 2 << 20);
        }
}

static void small_messages_to_few_go_directly(void **state)
{
    (void)state;
    for (uint32_t recipients = 1; recipients <= 4; recipients++)
        assert_int_equal(tree_depth(choose(any, 64, recipients, fast).tree, recipients), 1);
}

static void small_messages_to_many_take_a_shallow_tree(void **state)
{
    ramify_tree tree = choose(any, 64, 1000, fast).tree;

    (void)state;
    assert_true(tree_depth(tree, 1000) <= 10 && tree_fan_out(tree, 1000) <= 10);
}

static void large_messages_leave_the_origin_once(void **state)
{
    (void)state;
    for (uint32_t recipients = 2; recipients <= 300; recipients++) {
        ramify_tree tree = choose(any, 64 << 20, recipients, fast).tree;

        assert_true(tree == RAMIFY_TREE_CHAIN || tree == RAMIFY_TREE_CIRCULANT);
    }
    assert_int_equal(choose(any, 64 << 20, 2, fast).tree, RAMIFY_TREE_CHAIN);
    assert_int_equal(choose(any, 64 << 20, 300, fast).tree, RAMIFY_TREE_CIRCULANT);
}

static void longer_chains_get_smaller_segments(void **state)
{
    struct plan chain = { RAMIFY_TREE_CHAIN, 0 };

    (void)state;
    assert_true(choose(chain, 8 << 20, 30, fast).segment_size <
                choose(chain, 8 << 20, 2, fast).segment_size);
}

static void wider_circulant_graphs_get_smaller_segments(void **state)
{
    struct plan circulant = { RAMIFY_TREE_CIRCULANT, 0 };

    (void)state;
    assert_true(choose(circulant, 16 << 20, 1000, fast).segment_size <
                choose(circulant, 16 << 20, 7, fast).segment_size);
}

static void slower_links_get_smaller_segments(void **state)
{
    (void)state;
    assert_true(choose(any, 64 << 20, 1, slow).segment_size <
                choose(any, 64 << 20, 1, fast).segment_size);
}

static void a_slowly_fed_relay_serves_its_host_directly(void **state)
{
    struct plan wish = { RAMIFY_TREE_AUTO, 16 << 10 };
    struct plan_terms terms = { 4 << 20, 3, { 1e-5, 5e9 }, .feed = slow.bandwidth };

    (void)state;
    assert_int_equal(plan_choose(wish, &terms).tree, RAMIFY_TREE_FLAT);
    terms.feed = fast.bandwidth;
    assert_int_equal(plan_choose(wish, &terms).tree, RAMIFY_TREE_CHAIN);
}

static void busy_relays_are_not_worth_a_fast_link(void **state)
{
    struct plan_terms terms = { 800 << 10, 6, { 1e-5, 1.25e9 }, .attention = 0 };

    (void)state;
    assert_int_not_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_FLAT);
    terms.attention = 2e-3;
    assert_int_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_FLAT);
    terms.link = slow;
    assert_int_not_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_FLAT);
}

static void an_urgent_recipient_is_not_made_to_relay_for_a_few(void **state)
{
    struct plan_terms terms = { 800 << 10, 4, fast, .is_graded = false };

    (void)state;
    assert_int_not_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_FLAT);
    terms.is_graded = true;
    assert_int_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_FLAT);
    terms.recipients = 30;
    assert_int_not_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_FLAT);
    terms = (struct plan_terms){ 800 << 10, 4, slow, .is_graded = true };
    assert_int_equal(plan_choose(any, &terms).tree, RAMIFY_TREE_CHAIN);
}

static void in_memory_each_recipient_gets_the_whole_message_at_once(void **state)
{
    (void)state;
    for (uint64_t length = 64 << 10; length <= 512 << 20; length *= 2)
        for (uint32_t recipients = 1; recipients < 32; recipients++) {
            struct plan plan = plan_choose(
                any, &(struct plan_terms){ length, recipients, { 3e-7, 1e10 }, .is_memory = true });

            assert_int_equal(plan.tree, RAMIFY_TREE_FLAT);
            assert_int_equal(plan.segment_size, length);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wishes_are_kept),
        cmocka_unit_test(every_plan_is_complete),
        cmocka_unit_test(small_messages_to_few_go_directly),
        cmocka_unit_test(small_messages_to_many_take_a_shallow_tree),
        cmocka_unit_test(large_messages_leave_the_origin_once),
        cmocka_unit_test(longer_chains_get_smaller_segments),
        cmocka_unit_test(wider_circulant_graphs_get_smaller_segments),
        cmocka_unit_test(slower_links_get_smaller_segments),
        cmocka_unit_test(a_slowly_fed_relay_serves_its_host_directly),
        cmocka_unit_test(busy_relays_are_not_worth_a_fast_link),
        cmocka_unit_test(an_urgent_recipient_is_not_made_to_relay_for_a_few),
        cmocka_unit_test(in_memory_each_recipient_gets_the_whole_message_at_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
