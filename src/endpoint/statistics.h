/* What RAMIFY_STATS and RAMIFY_LINK_STATS print. Collective, on the progress thread. */
#ifndef RAMIFY_ENDPOINT_STATISTICS_H
#define RAMIFY_ENDPOINT_STATISTICS_H

#include "endpoint/endpoint.h"

/* What one rank asks for, all do: this sets the endpoint's options, and its tally if need be. */
void statistics_open(struct endpoint *endpoint);

/* Print them and free the tally. It blocks, so nothing may be in transit on any rank. */
void statistics_close(struct endpoint *endpoint);

#endif
