/* Waiting that leaves the core to others, since the awaited rank may need it. */
#ifndef RAMIFY_CLOCK_WAIT_H
#define RAMIFY_CLOCK_WAIT_H

#include <mpi.h>

void wait_for_request(MPI_Request *request);

/* Let some of the time that remains until a deadline pass, waking early enough to meet it. */
void wait_part_of(double seconds);

#endif
