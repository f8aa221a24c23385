#include "tools/compare/verdict.h"

#include <math.h>

#include "tools/bench/statistics.h"
#include "util/compare.h"

static const double least_difference = 0.02;

/* Chance gives a normal variable a larger size once in twenty. */
static const double critical_z = 1.96;

struct spread spread_of(const struct samples *samples)
{
    struct samples sorted = *samples;
    double median = summarise(sorted.values, sorted.count).median;

    return (struct spread){ sorted.values[0], median, sorted.values[sorted.count - 1] };
}

/* The Mann-Whitney test, which one stray run cannot sway. */
static bool ranks_below(const struct samples *low, const struct samples *high)
{
    double pairs = low->count * high->count, lead = 0;

    for (int i = 0; i < low->count; i++)
        for (int j = 0; j < high->count; j++)
            lead += COMPARE(high->values[j], low->values[i]) / 2.0;
    return lead - 0.5 >= critical_z * sqrt(pairs * (low->count + high->count + 1) / 12);
}

/* Three runs of each are too few for that test, but may still lie far apart. */
static bool lies_far_below(struct spread low, struct spread high)
{
    return high.median - low.median > (low.most - low.least) + (high.most - high.least);
}

enum verdict verdict_on(const struct samples sides[SIDES])
{
    const struct samples *stock = &sides[SIDE_STOCK], *ramify = &sides[SIDE_RAMIFY];

    if (stock->count < FEWEST_RUNS || ramify->count < FEWEST_RUNS)
        return VERDICT_TOO_FEW;

    double base = spread_of(stock).median, change = spread_of(ramify).median - base;
    const struct samples *low = change < 0 ? ramify : stock, *high = change < 0 ? stock : ramify;

    if (fabs(change) <= least_difference * fabs(base))
        return VERDICT_CLOSE;
    if (!ranks_below(low, high) && !lies_far_below(spread_of(low), spread_of(high)))
        return VERDICT_NOISY;
    return change < 0 ? VERDICT_FASTER : VERDICT_SLOWER;
}
