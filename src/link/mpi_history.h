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

/* The level that MPI runs at. MPI_Query_thread() gives the one that the program asked for. */
int mpi_thread_level(void);

/* For a user whose job lacks MPI_THREAD_MULTIPLE: what to do, or why this rank was not given it. */
const char *mpi_thread_level_advice(void);

#endif
