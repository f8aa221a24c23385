/* What MPI_THREAD_MULTIPLE would cost this process. That must be known before MPI starts. */
#ifndef RAMIFY_LINK_THREAD_OBSTACLES_H
#define RAMIFY_LINK_THREAD_OBSTACLES_H

/* A sentence for the user, or NULL if it would cost nothing. */
const char *thread_obstacles_find(void);

/* After MPI has started, which then need not load its components again. */
void thread_obstacles_release(void);

#endif
