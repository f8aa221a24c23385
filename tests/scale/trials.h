/* The traffic that is measured. Both are collective, and end the job on a wrong byte. */
#ifndef RAMIFY_TESTS_SCALE_TRIALS_H
#define RAMIFY_TESTS_SCALE_TRIALS_H

#include "scale/node.h"

enum {
    EXCHANGE_TARGETS = 8,
    EXCHANGE_LENGTH = 4 << 10,
};

/* From rank 0 to the ranks from 1 to `recipients`. */
struct outcome trial_multicast(struct node *node, size_t length, int recipients);

/* Each rank sends to a few others, picked at random, which do not know whom to expect. */
struct outcome trial_exchange(struct node *node);

#endif
