/* The messages that ranks send over TCP, as the kernel counts their writes. So MPI's own count too:
 * those of collectives, and its acknowledgements. */
#ifndef RAMIFY_BENCH_MESSAGE_COUNT_H
#define RAMIFY_BENCH_MESSAGE_COUNT_H

#include "tools/bench/sparse.h"

extern const struct sparse_meter mean_message_count, largest_message_count;

#endif
