/*
 * The progress thread. Other threads hand it jobs; it starts them, polls, and finishes them, each
 * in order, so what it drives needs no lock.
 *
 * Unless it is told to listen always, it polls only while a job is unfinished. A program below
 * MPI_THREAD_MULTIPLE can then use MPI at all other times.
 */
#ifndef RAMIFY_PROGRESS_PROGRESS_H
#define RAMIFY_PROGRESS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/completion.h"

struct progress;

/* All run on the progress thread, with no lock held. */
struct job_type {
    /* Must see to it that the job's completion runs, now or later. */
    void (*start)(void *owner);
    /* After the completion. May submit jobs, and free this one. If NULL, `start` is the whole job:
     * it may free the job, and causes no polling. */
    void (*finish)(void *owner);
    /* At shutdown, if it has not completed: complete it, or end the process. May be NULL. */
    void (*abandon)(void *owner);
};

/* The owner's memory, lent from submission until `finish`. */
struct job {
    const struct job_type *type;
    void *owner;
    struct progress *progress;
    struct job *prev, *next;
};

struct poller {
    bool (*poll)(void *argument);       /* returns whether it did anything */
    bool (*in_transit)(void *argument); /* may be NULL */
    void *argument;
    struct poller *next;
};

/* From any thread. */

struct progress *progress_create(void);
void progress_submit(struct progress *progress, struct job *job, const struct job_type *type,
                     void *owner);

/* How many jobs progress_submit() has taken. */
uint64_t progress_submissions(struct progress *progress);

bool progress_is_current(const struct progress *progress);

/* From any thread but the progress thread. */

/* Run `start` as a job, and block until that has finished. */
void progress_call(struct progress *progress, void (*start)(void *argument, struct completion done),
                   void *argument);

/* No job may be left. */
void progress_destroy(struct progress *progress);

/* From the progress thread. */

struct completion job_completion(struct job *job);

/* With a core of its own, the thread spins instead of napping. */
void progress_set_policy(struct progress *progress, bool listen_always, bool own_core);

void progress_add_poller(struct progress *progress, struct poller *poller);
void progress_clear_pollers(struct progress *progress);
bool progress_has_jobs(const struct progress *progress);
void progress_abandon_jobs(struct progress *progress);

#endif
