/*
 * Threads as SimGrid's actors. SMPI starts one actor for each rank, and only that *rank actor* can
 * start MPI operations, so it becomes the dedicated thread. Actors run one at a time, and change
 * only inside SimGrid's calls.
 */
#ifndef RAMIFY_SIMGRID_ACTOR_H
#define RAMIFY_SIMGRID_ACTOR_H

#include <stddef.h>
#include <time.h>

#include <starpu_config.h>
#include <starpu_thread.h>

/* On the rank actor: run `program` on another actor, and be the dedicated thread whenever one is
 * started, until the program has returned. */
void actor_serve(void *(*program)(void *argument), void *argument);

/* Not the rank actor's host, on which SMPI would take any other actor for a rank. */
sg_host_t actor_program_host(void);

/* End the rank actor's present nap, or else its next. */
void actor_wake_rank(void);
double actor_watchful_seconds(void);

/* SimGrid's own can answer a later wait with the timeout of an earlier one. */
struct actor_condition {
    struct sleeper *sleepers;
};

/* The deadline may be NULL. */
int actor_wait(struct actor_condition *condition, starpu_pthread_mutex_t *mutex,
               const struct timespec *deadline);
int actor_wake_all(struct actor_condition *condition);

/* As their namesakes in POSIX. */
int actor_join(starpu_pthread_t thread, void **unused);
int actor_yield(void);
int actor_clock(clockid_t unused, struct timespec *now);

/* This actor's copy of a variable that no actor writes itself. */
void *actor_local(const void *variable, size_t size);

#endif
