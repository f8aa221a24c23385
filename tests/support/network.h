/*
 * Links between ranks in one process, as unhelpful as link.h allows: each delivery and completion
 * is delayed by seed, and a sender's bytes are read only at the last moment.
 */
#ifndef RAMIFY_TESTS_NETWORK_H
#define RAMIFY_TESTS_NETWORK_H

#include <stdint.h>

#include "link/link.h"

struct network;

struct network *network_create(int size, uint64_t seed);

/* Its links must have been destroyed. */
void network_destroy(struct network *network);

struct link *network_link(struct network *network, int rank);

uint64_t network_chunks_sent(const struct network *network, int rank);
uint64_t network_chunks_received(const struct network *network, int rank);

#endif
