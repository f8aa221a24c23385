/* Packets taken by probing, one at a time, where no receive may stay posted. */
#ifndef RAMIFY_LINK_PACKET_PROBE_H
#define RAMIFY_LINK_PACKET_PROBE_H

#include <mpi.h>

#include "link/link.h"

struct packet_probe;

struct packet_probe *packet_probe_create(MPI_Comm comm, int tag);

/* Hand over the next packet, if it is here, and return whether it was. */
bool packet_probe_poll(struct packet_probe *probe, packet_handler *handler, void *argument);

bool packet_probe_is_receiving(const struct packet_probe *probe);
void packet_probe_destroy(struct packet_probe *probe);

#endif
