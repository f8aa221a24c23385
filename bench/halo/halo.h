/* One halo exchange, and the ways to do it. Any failure ends the job. */
#ifndef RAMIFY_BENCH_HALO_H
#define RAMIFY_BENCH_HALO_H

#include <stdbool.h>
#include <stddef.h>

#include <mpi.h>

enum {
    MOST_NEIGHBOURS = 64
};

/* Target i has `count` ghosts of this rank's elements. They are every `stride`th, from element
 * i * count * stride on. The ghosts from source i are the ith block of this rank's. */
struct halo {
    int rank, neighbours;
    int targets[MOST_NEIGHBOURS], sources[MOST_NEIGHBOURS];
    size_t count, stride;
    size_t *indices; /* of the elements that have ghosts, for all targets in turn */
    double *owned, *ghosts;
};

struct method {
    const char *name;
    void (*start)(const struct halo *halo);
    void (*forward)(const struct halo *halo);
    void (*reverse)(const struct halo *halo); /* adds the ghosts to their owners; may be NULL */
    void (*stop)(void);
};

/* These find their senders in each round. They need a stride of 1, and leave the ghosts alone. */
extern const struct method nbx_method, unknown_method, known_method;

/* These are set up once. */
extern const struct method startall_method, petscsf_method, pattern_method;

/* For the first kind: this message has come. */
void halo_take(const struct halo *halo, int source, const double *values, size_t length);

void halo_require(bool holds, const char *what);
void *halo_allocate(size_t count, size_t size);

static inline size_t halo_total(const struct halo *halo)
{
    return (size_t)halo->neighbours * halo->count;
}

#endif
