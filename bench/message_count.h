/* The messages that ranks send, within collectives too. Needs Open MPI's pml monitoring. */
#ifndef RAMIFY_BENCH_MESSAGE_COUNT_H
#define RAMIFY_BENCH_MESSAGE_COUNT_H

#include "tools/bench/sparse.h"

extern const struct sparse_meter mean_message_count, largest_message_count;

#endif
