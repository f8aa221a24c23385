/*
 * What has been done to this process's MPI, by whichever of our libraries. They may be of different
 * versions: a change to the structure needs a new NOTE_TYPE in mpi_history.c.
 */
#ifndef RAMIFY_LINK_MPI_HISTORY_H
#define RAMIFY_LINK_MPI_HISTORY_H

#include <pthread.h>
#include <stdbool.h>

struct mpi_history {
    /* Set while MPI starts. */
    bool level_was_raised;           /* with an obstacle, only to MPI_THREAD_SERIALIZED */
    const char *obstacle_to_raising; /* or NULL */

    pthread_mutex_t lock; /* for the rest */
    bool finalization_is_prepared;
};

struct mpi_history *mpi_history(void);

#endif
