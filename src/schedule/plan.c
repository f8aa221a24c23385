#include "schedule/plan.h"

#include "schedule/tree.h"

/* In KiB. 64 is missing because over TCP it is just too large to go without a handshake. */
static const uint32_t chunk_sizes[] = { PLAN_SMALLEST_CHUNK >> 10, 32, 48, 96, 192, 384, 768 };

enum {
    CHUNK_SIZES = sizeof(chunk_sizes) / sizeof(chunk_sizes[0]),
    ENVELOPE_BYTES = 128, /* what Ramify, MPI and the network add to each chunk */
};

/* Issuing a message keeps its sender for a part of the latency, but for no more seconds than a call
 * into the kernel's network stack: the rest is distance, or a sleeping peer. */
static const double issue_share = 0.25, longest_issue = 10e-6;

/* Urgent data waits behind whole chunks. None takes more seconds than the longest, and down to a
 * brief one, a smaller size wins if it is nearly as fast. */
static const double longest_chunk = 500e-6, brief_chunk = 100e-6, nearly_as_fast = 1.03;

/* The origin has other messages, which its link could have carried meanwhile. */
static const double origin_weight = 0.125;

/* In a circulant graph all recipients end together, so urgent ones lose their head start. */
static const double circulant_handicap = 1.05;

static double issue_seconds(struct link_model link)
{
    return issue_share * link.latency < longest_issue ? issue_share * link.latency : longest_issue;
}

static double chunk_count(struct plan plan, const struct plan_terms *terms)
{
    return terms->length > plan.chunk_size ? (double)terms->length / plan.chunk_size : 1;
}

static double chunk_seconds(struct plan plan, const struct plan_terms *terms)
{
    double bytes = (double)terms->length / chunk_count(plan, terms) + ENVELOPE_BYTES;
    int messages = terms->length <= PLAN_LARGEST_RIDER ? 1 : 2;

    return bytes / terms->link.bandwidth + messages * issue_seconds(terms->link);
}

/* The chunk times that the origin spends on all chunks but the last. */
static double leading_rounds(struct plan plan, const struct plan_terms *terms)
{
    double copies =
        plan.tree == RAMIFY_TREE_CIRCULANT ? 1 : tree_fan_out(plan.tree, terms->recipients);

    return (chunk_count(plan, terms) - 1) * copies;
}

double plan_seconds(struct plan plan, const struct plan_terms *terms)
{
    double fan_out = tree_fan_out(plan.tree, terms->recipients);
    double hops = tree_depth(plan.tree, terms->recipients), chunk = chunk_seconds(plan, terms);
    double last_rounds = plan.tree >= RAMIFY_TREE_BINOMIAL ? fan_out : fan_out * hops;
    double leading = leading_rounds(plan, terms) * chunk;

    /* A chunk may wait for the next phase. Its links have no slack, so lost time stays lost. */
    if (plan.tree == RAMIFY_TREE_CIRCULANT && terms->length > plan.chunk_size)
        hops *= 2;
    if (terms->feed > 0) {
        double fed = (chunk_count(plan, terms) - 1) * plan.chunk_size / terms->feed;

        leading = leading > fed ? leading : fed;
    }
    return leading + last_rounds * chunk + hops * terms->link.latency;
}

static double cost(struct plan plan, const struct plan_terms *terms)
{
    double origin_rounds = leading_rounds(plan, terms) + tree_fan_out(plan.tree, terms->recipients);
    double seconds = plan_seconds(plan, terms);

    if (terms->feed == 0)
        seconds += origin_weight * origin_rounds * chunk_seconds(plan, terms);
    return plan.tree == RAMIFY_TREE_CIRCULANT ? seconds * circulant_handicap : seconds;
}

/* In a circulant graph a rank has chunks on their way to all its peers. Where those share its link,
 * rather than leave in turn, a hop lasts one chunk for each. Either may hold, so allow for half. */
static double sizing_seconds(struct plan plan, const struct plan_terms *terms)
{
    double seconds = plan_seconds(plan, terms);

    if (plan.tree != RAMIFY_TREE_CIRCULANT)
        return seconds;

    double hop = tree_fan_out(plan.tree, terms->recipients) * chunk_seconds(plan, terms);

    return seconds + tree_depth(plan.tree, terms->recipients) * hop / 2;
}

static uint32_t choose_chunk_size(ramify_tree tree, const struct plan_terms *terms)
{
    double times[CHUNK_SIZES];
    int count = 0, best = 0, choice;

    do {
        times[count] = sizing_seconds((struct plan){ tree, chunk_sizes[count] << 10 }, terms);
        best = times[count] < times[best] ? count : best;
    } while (++count < CHUNK_SIZES &&
             (chunk_sizes[count] << 10) <= longest_chunk * terms->link.bandwidth);
    for (choice = best; choice > 0 && times[choice - 1] <= times[best] * nearly_as_fast &&
                        (chunk_sizes[choice] << 10) > brief_chunk * terms->link.bandwidth;)
        choice--;
    return chunk_sizes[choice] << 10;
}

static struct plan with_tree(struct plan wish, ramify_tree tree, const struct plan_terms *terms)
{
    return (struct plan){ tree,
                          wish.chunk_size > 0 ? wish.chunk_size : choose_chunk_size(tree, terms) };
}

struct plan plan_choose(struct plan wish, const struct plan_terms *terms)
{
    int richest = terms->feed > 0 ? RAMIFY_TREE_BINOMIAL : RAMIFY_TREE_CIRCULANT;

    if (wish.tree != RAMIFY_TREE_AUTO)
        return with_tree(wish, (int)wish.tree < richest ? wish.tree : (ramify_tree)richest, terms);

    struct plan best = with_tree(wish, RAMIFY_TREE_FLAT, terms);

    for (int tree = RAMIFY_TREE_CHAIN; tree <= richest && terms->recipients > 1; tree++) {
        struct plan rival = with_tree(wish, (ramify_tree)tree, terms);

        if (cost(rival, terms) < cost(best, terms))
            best = rival;
    }
    return best;
}
