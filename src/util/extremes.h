/* fmin() and fmax() without the maths library. */
#ifndef RAMIFY_UTIL_EXTREMES_H
#define RAMIFY_UTIL_EXTREMES_H

static inline double least(double a, double b)
{
    return a < b ? a : b;
}

static inline double greatest(double a, double b)
{
    return a > b ? a : b;
}

#endif
