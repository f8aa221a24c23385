#include "tools/bench/statistics.h"

#include <stdlib.h>

#include "util/compare.h"

static int by_value(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}

static double quantile(const double *sorted, int count, double fraction)
{
    double place = fraction * (count - 1);
    int below = (int)place, above = below + 1 < count ? below + 1 : below;

    return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

struct summary summarise(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof(*samples), by_value);
    return (struct summary){
        .minimum = samples[0],
        .median = quantile(samples, count, 0.5),
        .spread = quantile(samples, count, 0.75) - quantile(samples, count, 0.25),
        .count = count,
    };
}
