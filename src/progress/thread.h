/* What the dedicated thread and its deputy need alike. */
#ifndef RAMIFY_PROGRESS_THREAD_H
#define RAMIFY_PROGRESS_THREAD_H

#include <pthread.h>

void thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* Likewise, for the one thread that may always call MPI. */
void thread_start_dedicated(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* On the new thread: take a name, and make short naps end on time. */
void thread_set_up(const char *name);

/* A condition whose deadlines come from monotonic_deadline(). */
void thread_init_condition(pthread_cond_t *condition);

#endif
