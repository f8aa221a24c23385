/*
 * Measures the network at start-up, while no rank computes and nothing else is on it. Later, a slow
 * link and a busy peer look much alike, and the first multicasts could not wait to tell them apart.
 */
#ifndef RAMIFY_ENDPOINT_CALIBRATION_H
#define RAMIFY_ENDPOINT_CALIBRATION_H

#include <mpi.h>

#include "util/fabric.h"
#include "util/link_model.h"

struct calibration {
    struct link_model network;
    double segment_cost; /* as in plan.h */
};

/* Collective, on a communicator that carries nothing yet. `hosts` is as placement_hosts() returns
 * it. The result is the same on all ranks. It is zero if they share one host, or if `fixed` is
 * complete on each. Otherwise a fabric, which may be NULL, gets its share of the uplinks too. */
struct calibration calibrate_network(MPI_Comm comm, const int hosts[], struct fabric *fabric,
                                     struct link_model fixed);

#endif
