/*
 * The start of an endpoint whose ranks did not start together. It sends directly, over the
 * program's communicator, until they all have. Then it changes to an engine on a private one,
 * unless a rank lacks MPI_THREAD_MULTIPLE and so cannot help to make that in the background.
 */
#ifndef RAMIFY_ENDPOINT_LATE_START_H
#define RAMIFY_ENDPOINT_LATE_START_H

#include "endpoint/meeting.h"
#include "endpoint/startup.h"

/* On the progress thread. It takes the meeting, which was allocated. */
void late_start_begin(struct endpoint *endpoint, struct meeting *meeting,
                      const struct endpoint_start *start);

#endif
