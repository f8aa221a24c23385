/*
 * Träff's broadcast on a circulant graph: n segments reach p seats in n - 1 + ceil(log2 p) rounds,
 * in each of which a seat sends one segment and receives one. Seat 0 is the origin.
 *
 * Rounds repeat in phases. In round k of a phase, each seat sends to the one `skips[k]` further on.
 */
#ifndef RAMIFY_SCHEDULE_CIRCULANT_H
#define RAMIFY_SCHEDULE_CIRCULANT_H

#include <stdint.h>

#include "schedule/stripe.h"

enum {
    CIRCULANT_MOST_ROUNDS = 32
};

struct circulant {
    uint32_t seats, rounds;                    /* in a phase */
    uint32_t skips[CIRCULANT_MOST_ROUNDS + 1]; /* skips[rounds] is the number of seats */
};

struct circulant circulant_of(uint32_t seats);

/* The seat that `seat` sends to in this round of every phase. */
uint32_t circulant_next(const struct circulant *graph, uint32_t seat, uint32_t round);

/* The seat that sends to `seat` in that round. */
uint32_t circulant_previous(const struct circulant *graph, uint32_t seat, uint32_t round);

/* The seat from which `seat`, not 0, gets the last segment. These edges form a tree. */
uint32_t circulant_parent(const struct circulant *graph, uint32_t seat);

/* What `seat`, not 0, receives in this round of every phase. */
struct stripe circulant_stripe(const struct circulant *graph, uint32_t seat, uint32_t round,
                               uint64_t segments);

#endif
