/* A rank's list of ghosts, checked and put in order. */
#ifndef RAMIFY_EXCHANGE_GHOSTS_H
#define RAMIFY_EXCHANGE_GHOSTS_H

#include <stdbool.h>

#include <ramify/pattern.h>

struct pattern_terms {
    size_t element_size, owned_count, place_count;
    const ramify_ghost *ghosts;
    size_t ghost_count;
    int nobody; /* a ghost with this owner is passed over */
    bool may_share_memory;
};

/* By owner, and then by place. `sorted` has room for all. It logs why it fails. */
bool ghosts_sort(const char *function, const struct pattern_terms *terms, int ranks,
                 const ramify_ghost *sorted[], size_t *count);

#endif
