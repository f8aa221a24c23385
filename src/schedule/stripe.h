/* The segments of a message that cross one edge, in order. */
#ifndef RAMIFY_SCHEDULE_STRIPE_H
#define RAMIFY_SCHEDULE_STRIPE_H

#include <stdbool.h>
#include <stdint.h>

/* `count` segments, `stride` apart from `first` on. One that would lie beyond `last` is `last`. */
struct stripe {
    uint64_t first, count, last;
    uint32_t stride;
    uint32_t first_round; /* its rounds are `stride` apart too */
};

static inline struct stripe stripe_of_all(uint64_t segments)
{
    return (struct stripe){ .count = segments, .last = segments - 1, .stride = 1 };
}

static inline uint64_t stripe_segment(const struct stripe *stripe, uint64_t step)
{
    uint64_t segment = stripe->first + step * stripe->stride;

    return segment < stripe->last ? segment : stripe->last;
}

static inline uint64_t stripe_round(const struct stripe *stripe, uint64_t step)
{
    return stripe->first_round + step * stripe->stride;
}

static inline bool stripe_carries(const struct stripe *stripe, uint64_t segment)
{
    if (stripe->count == 0)
        return false;

    uint64_t final = stripe_segment(stripe, stripe->count - 1);

    return segment == final || (segment >= stripe->first && segment < final &&
                                (segment - stripe->first) % stripe->stride == 0);
}

#endif
