/* What RAMIFY_STATS and RAMIFY_LINK_STATS print. */
#ifndef RAMIFY_ENDPOINT_STATISTICS_H
#define RAMIFY_ENDPOINT_STATISTICS_H

#include "endpoint/endpoint.h"

/* Collective: what one rank asks for, all do. */
void statistics_agree(MPI_Comm comm, bool *stats, bool *link_stats);

/* Give the endpoint a tally, unless it has one. */
void statistics_open(struct endpoint *endpoint);

void statistics_sample_waits(struct endpoint *endpoint);

/* After each poll of any kind: count the time that receives wait. */
static inline void statistics_note_poll(struct endpoint *endpoint)
{
    if (endpoint->tally != NULL)
        statistics_sample_waits(endpoint);
}

/* Collective, on the progress thread: print them and free the tally. It blocks, so nothing may be
 * in transit on any rank. */
void statistics_close(struct endpoint *endpoint);

#endif
