#include "schedule/plan.h"

#include <math.h>

#include "schedule/tree.h"

/* In KiB. 64 is missing because over TCP it is just too large to go without a handshake. */
static const uint32_t segment_sizes[] = {
    PLAN_SMALLEST_SEGMENT >> 10, 32, 48, 96, 192, 384, 768, 1024
};

enum {
    SEGMENT_SIZES = sizeof(segment_sizes) / sizeof(segment_sizes[0]),
    ENVELOPE_BYTES = 128, /* what Ramify, MPI and the network add to each segment */
};

/* Issuing a message keeps its sender for a part of the latency, but for no more seconds than a call
 * into the kernel's network stack: the rest is distance, or a sleeping peer. */
static const double issue_share = 0.25, longest_issue = 10e-6;

/* Urgent data waits behind whole segments. So a direct send is cut into ones that hide their fixed
 * cost and no more, which takes this many answers, seconds or bytes, whichever is least. But a
 * segment must outlast a few answers, since MPI and the window each wait for one. */
static const double answers_in_ample = 8, longest_segment = 4e-3, ample_segment = 1 << 20;
static const double answers_in_segment = 4, least_segment = 32 << 10;

/* In memory nothing overtakes a copy anyway. Halves of MPI's int counts leave room to divide. */
static const double largest_direct = 1 << 29;

/* In a tree, a larger size wins if it is nearly as fast, because it takes fewer messages. But once
 * a segment lasts this many seconds, messages are too rare to matter. */
static const double nearly_as_fast = 1.03, rare_enough = 1e-3;

/* A relay polls for the header, for the data, and for its child's answer. It copies one segment. */
static const double polls_in_relay = 3, copy_rate = 8e9;

/* A tree makes its recipients depend on each other, and takes their processors. */
static const double tree_handicap = 1.1;

/* The origin has other messages, which its link could have carried meanwhile. */
static const double origin_weight = 0.125;

/* The most urgent recipient is the likeliest to be on the critical path. A tree may delay it only
 * by this share of the time that it saves the last. */
static const double tolerated_delay = 0.05;

/* A circulant graph needs every member's link to itself, so other messages slow it further. */
static const double circulant_handicap = 1.05, circulant_in_traffic = 1.2;

double plan_answer_size(const struct plan_terms *terms)
{
    return terms->link.bandwidth * (2 * terms->link.latency + terms->attention);
}

double plan_ample_size(const struct plan_terms *terms)
{
    double most = fmin(ample_segment, terms->link.bandwidth * longest_segment);

    return fmax(fmin(answers_in_ample * plan_answer_size(terms), most), least_segment);
}

double plan_direct_size(const struct plan_terms *terms)
{
    if (terms->is_memory)
        return largest_direct;
    return fmin(fmax(answers_in_segment * plan_answer_size(terms), plan_ample_size(terms)),
                largest_direct);
}

uint32_t plan_direct_segment(const struct plan_terms *terms)
{
    uint64_t count = terms->length / (uint64_t)plan_direct_size(terms);
    uint64_t size = count > 1 ? (terms->length + count - 1) / count : terms->length;

    return size > PLAN_SMALLEST_SEGMENT ? (uint32_t)size : PLAN_SMALLEST_SEGMENT;
}

static double issue_seconds(struct link_model link)
{
    return fmin(issue_share * link.latency, longest_issue);
}

static double segment_count(struct plan plan, const struct plan_terms *terms)
{
    return terms->length > plan.segment_size ? (double)terms->length / plan.segment_size : 1;
}

static double segment_bytes(struct plan plan, const struct plan_terms *terms)
{
    return (double)terms->length / segment_count(plan, terms);
}

static double moving_seconds(struct plan plan, const struct plan_terms *terms)
{
    return (segment_bytes(plan, terms) + ENVELOPE_BYTES) / terms->link.bandwidth;
}

/* How long a segment keeps its sender. In memory, its recipient does the moving. */
static double segment_seconds(struct plan plan, const struct plan_terms *terms)
{
    int messages = terms->length <= PLAN_LARGEST_EAGER ? 1 : 2;
    double issuing = messages * issue_seconds(terms->link);

    if (terms->segment_cost > 0 && !terms->is_in_traffic &&
        plan.segment_size >= PLAN_MEASURED_SEGMENT && terms->length > plan.segment_size)
        issuing = fmin(issuing, terms->segment_cost);
    return (terms->is_memory ? 0 : moving_seconds(plan, terms)) + issuing;
}

double plan_relay_seconds(struct plan plan, const struct plan_terms *terms)
{
    double polls = terms->length <= PLAN_LARGEST_EAGER ? 1 : polls_in_relay;

    return polls * terms->attention + segment_bytes(plan, terms) / copy_rate;
}

bool plan_beats_direct(double seconds, double direct_seconds)
{
    return seconds * tree_handicap < direct_seconds;
}

/* The segment times that the origin spends on all segments but the last. */
static double leading_rounds(struct plan plan, const struct plan_terms *terms)
{
    double copies =
        plan.tree == RAMIFY_TREE_CIRCULANT ? 1 : tree_fan_out(plan.tree, terms->recipients);

    return (segment_count(plan, terms) - 1) * copies;
}

double plan_seconds(struct plan plan, const struct plan_terms *terms)
{
    double fan_out = tree_fan_out(plan.tree, terms->recipients);
    double hops = tree_depth(plan.tree, terms->recipients), segment = segment_seconds(plan, terms);
    double last_rounds = plan.tree >= RAMIFY_TREE_BINOMIAL ? fan_out : fan_out * hops;
    double leading = leading_rounds(plan, terms) * segment;
    double relaying = hops > 1 ? (hops - 1) * plan_relay_seconds(plan, terms) : 0;
    double taking = terms->is_memory ? moving_seconds(plan, terms) : 0;

    leading = fmax(leading, (segment_count(plan, terms) - 1) * taking);
    if (terms->feed > 0)
        leading = fmax(leading, (segment_count(plan, terms) - 1) * plan.segment_size / terms->feed);

    /* A segment may wait for the next phase. Its links have no slack, so lost time stays lost. */
    if (plan.tree == RAMIFY_TREE_CIRCULANT && terms->length > plan.segment_size)
        hops *= 2;
    return leading + last_rounds * segment + hops * (terms->link.latency + taking) + relaying;
}

/* Until the first recipient, which relays, has its buffer back. */
static double first_seconds(struct plan plan, const struct plan_terms *terms)
{
    if (plan.tree == RAMIFY_TREE_CIRCULANT && terms->length > plan.segment_size)
        return circulant_in_traffic * plan_seconds(plan, terms);
    return (leading_rounds(plan, terms) + 1) * segment_seconds(plan, terms) +
           2 * terms->link.latency + plan_relay_seconds(plan, terms);
}

static bool spares_the_urgent(struct plan plan, struct plan direct, const struct plan_terms *terms)
{
    double direct_first =
        segment_count(direct, terms) * segment_seconds(direct, terms) + terms->link.latency;
    double saved = plan_seconds(direct, terms) - plan_seconds(plan, terms);

    return !terms->is_graded ||
           first_seconds(plan, terms) - direct_first <= tolerated_delay * saved;
}

static double cost(struct plan plan, const struct plan_terms *terms)
{
    double origin_rounds = leading_rounds(plan, terms) + tree_fan_out(plan.tree, terms->recipients);
    double seconds = plan_seconds(plan, terms);

    if (terms->feed == 0)
        seconds += origin_weight * origin_rounds * segment_seconds(plan, terms);
    if (plan.tree != RAMIFY_TREE_CIRCULANT)
        return seconds;
    return seconds * (terms->is_in_traffic ? circulant_in_traffic : circulant_handicap);
}

/* In a circulant graph a rank has segments on their way to all its peers. Where those share its
 * link, rather than leave in turn, a hop lasts one segment for each. Either may hold, so allow for
 * half. */
static double sizing_seconds(struct plan plan, const struct plan_terms *terms)
{
    double seconds = plan_seconds(plan, terms);

    if (plan.tree != RAMIFY_TREE_CIRCULANT)
        return seconds;

    double hop = tree_fan_out(plan.tree, terms->recipients) * segment_seconds(plan, terms);

    return seconds + tree_depth(plan.tree, terms->recipients) * hop / 2;
}

static uint32_t choose_segment_size(ramify_tree tree, const struct plan_terms *terms)
{
    double times[SEGMENT_SIZES], largest = plan_direct_size(terms);
    int count = 0, best = 0;

    if (tree == RAMIFY_TREE_FLAT)
        return plan_direct_segment(terms);
    do {
        times[count] = sizing_seconds((struct plan){ tree, segment_sizes[count] << 10 }, terms);
        best = times[count] < times[best] ? count : best;
    } while (++count < SEGMENT_SIZES && (segment_sizes[count] << 10) <= largest);

    int chosen = best;

    while (chosen + 1 < count && times[chosen + 1] <= times[best] * nearly_as_fast &&
           (segment_sizes[chosen] << 10) < rare_enough * terms->link.bandwidth)
        chosen++;
    return segment_sizes[chosen] << 10;
}

static struct plan with_tree(struct plan wish, ramify_tree tree, const struct plan_terms *terms)
{
    return (struct plan){ tree, wish.segment_size > 0 ? wish.segment_size
                                                      : choose_segment_size(tree, terms) };
}

struct plan plan_choose(struct plan wish, const struct plan_terms *terms)
{
    int richest =
        terms->feed > 0 || terms->needs_one_source ? RAMIFY_TREE_BINOMIAL : RAMIFY_TREE_CIRCULANT;

    if (wish.tree != RAMIFY_TREE_AUTO)
        return with_tree(wish, (int)wish.tree < richest ? wish.tree : (ramify_tree)richest, terms);

    struct plan direct = with_tree(wish, RAMIFY_TREE_FLAT, terms), best = direct;
    double direct_cost = cost(direct, terms), best_cost = direct_cost;

    for (int tree = RAMIFY_TREE_CHAIN; tree <= richest && terms->recipients > 1; tree++) {
        struct plan rival = with_tree(wish, (ramify_tree)tree, terms);
        double rival_cost = cost(rival, terms);

        if (rival_cost < best_cost && spares_the_urgent(rival, direct, terms)) {
            best = rival;
            best_cost = rival_cost;
        }
    }
    return plan_beats_direct(best_cost, direct_cost) ? best : direct;
}
