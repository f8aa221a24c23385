/* What MPI_THREAD_MULTIPLE would cost this process. That must be known before MPI starts. */
#ifndef RAMIFY_LINK_THREAD_OBSTACLES_H
#define RAMIFY_LINK_THREAD_OBSTACLES_H

#include <stdbool.h>

/* A sentence for the user, or NULL if it would cost nothing. MPI_THREAD_SERIALIZED never does. */
const char *thread_obstacles_find(void);

/* Whether MPI will take its level from the environment, whatever is asked for. */
bool thread_level_is_imposed(void);

/* After MPI has started, which then need not load its components again. */
void thread_obstacles_release(void);

#endif
