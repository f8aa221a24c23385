#include "schedule/plan.h"

#include "schedule/tree.h"

/* Costs count the bytes that a link could have carried meanwhile; these are for 100 Gbit/s. */
enum {
    ISSUE_COST = 4 << 10, /* handing one message to MPI: 0.3 us */
    HOP_COST = 32 << 10,  /* crossing the network and being noticed by a relay: 2.6 us */
};

enum {
    SMALLEST_CHUNK = 16 << 10, /* below this, issuing dominates */
    LARGEST_CHUNK = 256 << 10, /* above this, urgent data waits long for its turn */
    FILL_SHARE = 16,           /* filling the pipeline may add one part in this many */
};

static uint32_t choose_chunk_size(uint64_t length, uint32_t depth)
{
    uint64_t relays = depth > 0 ? depth - 1 : 0;
    uint32_t size = LARGEST_CHUNK;

    while (size > SMALLEST_CHUNK && relays * size > length / FILL_SHARE)
        size /= 2;
    return size;
}

/* The time until the last recipient has the last chunk. */
static double cost(struct plan plan, uint64_t length, uint32_t recipients)
{
    double depth = tree_depth(plan.tree, recipients), fan_out = tree_fan_out(plan.tree, recipients);
    double chunk = (double)(length < plan.chunk_size ? length : plan.chunk_size) + ISSUE_COST;
    double chunks = length > plan.chunk_size ? (double)length / plan.chunk_size : 1;
    /* The chunk times that it takes one chunk to reach everybody. */
    double rounds = plan.tree == RAMIFY_TREE_BINOMIAL ? fan_out : fan_out * depth;

    return ((chunks - 1) * fan_out + rounds) * chunk + depth * HOP_COST;
}

static struct plan with_tree(struct plan wish, ramify_tree tree, uint64_t length,
                             uint32_t recipients)
{
    wish.tree = tree;
    if (wish.chunk_size == 0)
        wish.chunk_size = choose_chunk_size(length, tree_depth(tree, recipients));
    return wish;
}

struct plan plan_choose(struct plan wish, uint64_t length, uint32_t recipients)
{
    if (wish.tree != RAMIFY_TREE_AUTO)
        return with_tree(wish, wish.tree, length, recipients);

    struct plan best = with_tree(wish, RAMIFY_TREE_FLAT, length, recipients);

    for (int tree = RAMIFY_TREE_CHAIN; tree <= RAMIFY_TREE_BINOMIAL && recipients > 1; tree++) {
        struct plan rival = with_tree(wish, (ramify_tree)tree, length, recipients);

        if (cost(rival, length, recipients) < cost(best, length, recipients))
            best = rival;
    }
    return best;
}
