/* Receives for packets that are posted ahead. MPI fills them in the order of their posting. */
#ifndef RAMIFY_LINK_PACKET_RING_H
#define RAMIFY_LINK_PACKET_RING_H

#include "link/link.h"
#include "link/mpi_requests.h"

struct packet_ring;

/* The receives join `requests`, so that one test covers them and the transfers. */
struct packet_ring *packet_ring_create(MPI_Comm comm, int tag, struct mpi_requests *requests);

/* Test all the requests, and hand over the packets that are next. Returns whether any completed. */
bool packet_ring_poll(struct packet_ring *ring, packet_handler *handler, void *argument);

/* Cancels the receives, which must be the only requests left. */
void packet_ring_destroy(struct packet_ring *ring);

#endif
