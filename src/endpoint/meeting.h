/*
 * How ranks find out whether they are starting together, without waiting for one that is not.
 *
 * It uses nonblocking collectives on the program's communicator. Unlike messages, those match no
 * wildcard receive there. Both are started in one call, so they keep their place among the
 * program's own.
 */
#ifndef RAMIFY_ENDPOINT_MEETING_H
#define RAMIFY_ENDPOINT_MEETING_H

#include <stdbool.h>

#include <mpi.h>

enum meeting_topic {
    MEETING_IS_PUNCTUAL,
    MEETING_IS_MULTIPLE,
    MEETING_TOPICS,
};

/* It must not move before it has ended. */
struct meeting {
    MPI_Request arrival, vote;
    int holds[MEETING_TOPICS]; /* once it has ended, for all ranks */
};

/* Returns the same on all ranks: whether they are all in this call. The meeting has then ended. */
bool meeting_attend(struct meeting *meeting, MPI_Comm comm, bool is_multiple);

/* Whether all ranks have attended. */
bool meeting_has_ended(struct meeting *meeting);

#endif
