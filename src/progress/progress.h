/*
 * The progress thread, and those who help it. Other threads hand over jobs. In one step, whoever
 * holds the progress lock starts them, polls, and finishes them, each in order, so what it drives
 * needs no other lock.
 *
 * "The progress thread" elsewhere means that holder, unless it speaks of a user's callback. While a
 * callback lasts, a deputy thread starts jobs and polls in the holder's place.
 *
 * Unless it is told to listen always, it polls only while a job is unfinished. A program below
 * MPI_THREAD_MULTIPLE can then use MPI at all other times. Below MPI_THREAD_SERIALIZED there is no
 * dedicated thread, and the program's own waits and tests stand in for it.
 */
#ifndef RAMIFY_PROGRESS_PROGRESS_H
#define RAMIFY_PROGRESS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/completion.h"
#include "util/latch.h"
#include "util/report.h"

struct progress;

/* All run on the progress thread. */
struct job_type {
    /* Must see to it that the job's completion runs, now or later. */
    void (*start)(void *owner);
    /* After the completion. May submit jobs, and free this one. If NULL, `start` is the whole job:
     * it may free the job, and causes no polling. */
    void (*finish)(void *owner);
    /* At shutdown, if it has not completed: complete it, or end the process. May be NULL. */
    void (*abandon)(void *owner);
    /* For a hang report: add its lines, with this age. May be NULL. */
    void (*report)(const void *owner, double age, struct report *report);
};

enum job_flags {
    JOB_CALLS_BACK = 1, /* `finish` runs a user's callback, which only the dedicated thread may */
    JOB_IS_AWAITED = 2, /* its submitter is likely to wait for it next */
    JOB_IS_CALL = 4,    /* progress_call()'s */
    JOB_IS_DRIVEN = 8,  /* progress_start() has started it */
};

/* The owner's memory, lent from submission until `finish`. */
struct job {
    unsigned flags;
    const struct job_type *type;
    void *owner;
    struct progress *progress;
    int64_t started_at;
    struct job *prev, *next;
};

struct poller {
    bool (*poll)(void *argument);                          /* returns whether it did anything */
    bool (*in_transit)(void *argument);                    /* may be NULL */
    double (*next_due)(void *argument);                    /* as engine_next_due(); may be NULL */
    void (*report)(void *argument, struct report *report); /* may be NULL */
    void *argument;
    struct poller *next;
};

/* From any thread. */

struct progress *progress_create(void);
struct progress *progress_create_threadless(void);
void progress_submit(struct progress *progress, struct job *job, const struct job_type *type,
                     void *owner, unsigned flags);

/* For a job with a `finish` that its submitter will drive. If it can, the caller starts it at once,
 * and wakes nobody: the dedicated thread finds it at its next look. */
void progress_start(struct progress *progress, struct job *job, const struct job_type *type,
                    void *owner, unsigned flags);

/* Keep the steps out, for a call to MPI that may not run beside theirs. Not in a step. */
void progress_lock(struct progress *progress);
void progress_unlock(struct progress *progress);

/* The completion itself is for the progress thread to run. */
struct completion job_completion(struct job *job);

/* How many jobs progress_submit() has taken. */
uint64_t progress_submissions(struct progress *progress);

bool progress_is_current(const struct progress *progress);
bool progress_is_any_current(void);

/* Do a step of the work, if helpers are welcome and nobody else is at it. Returns whether anything
 * happened. */
bool progress_help(struct progress *progress);

/* Whether a latch is open that a job's `finish` opens, after a step of help. If it is open
 * already, `progress` may be gone. `drives` is for a job of progress_start(). */
bool progress_test(struct progress *progress, struct latch *latch, bool drives);

/* From any thread but the progress thread. */

/* Block until such a latch is open, helping for as long as things keep happening. */
void progress_wait(struct progress *progress, struct latch *latch);

/* The same for a job of progress_start(). It helps for longer, and the dedicated thread keeps out
 * of the way while such waits follow each other. */
void progress_drive(struct progress *progress, struct latch *latch);

/* Run `start` as a job on the dedicated thread, and block until that has finished. */
void progress_call(struct progress *progress, void (*start)(void *argument, struct completion done),
                   void *argument);

/* No job may be left. The first ends its threads until the second starts new ones. */
void progress_suspend(struct progress *progress);
void progress_resume(struct progress *progress);

/* No job may be left. */
void progress_destroy(struct progress *progress);

/* From the progress thread. */

struct progress_settings {
    bool listens_always;
    bool welcomes_helpers; /* needs listens_always */
    bool welcomes_drivers; /* see progress_start() */
    bool owns_core;        /* it then spins instead of napping */

    /* Report what is pending after so many silent seconds, and on this signal. 0: never. */
    double watchdog;
    int report_signal;
};

/* From a progress_call(). */
void progress_configure(struct progress *progress, struct progress_settings settings);

enum progress_activity {
    PROGRESS_WORKING,
    PROGRESS_POLLING,  /* and finding nothing */
    PROGRESS_SLEEPING, /* also between naps that nothing interrupts */
    PROGRESS_ACTIVITIES,
};

/* From a progress_call(). The observer is told after each step, on any thread. NULL removes it. */
void progress_observe(struct progress *progress, void (*observer)(enum progress_activity activity));

/* What a thread needs in order to do a step. Either function may be NULL. */
struct step_guard {
    void (*enter)(void *argument);
    void (*leave)(void *argument);
    void *argument;
};

/* From a progress_call(). The guard surrounds each later step, on whichever thread. */
void progress_guard(struct progress *progress, struct step_guard guard);

/* From a job's `finish`, around the program's code. The deputy may be at work in between, so the
 * caller must not touch the engine, or anything else that is the progress thread's. */
void progress_begin_callback(struct progress *progress);
void progress_end_callback(struct progress *progress);

/* For code that needs such things, and that a callback may call. If the caller is in a callback,
 * this keeps the deputy out and returns true; progress_lend() must then let it in again. */
bool progress_recall(struct progress *progress);
void progress_lend(struct progress *progress);

/* Have a job's `finish` run in its turn, as if the job had just completed. It has no `start`. */
void progress_defer(struct progress *progress, struct job *job, const struct job_type *type,
                    void *owner);

void progress_add_poller(struct progress *progress, struct poller *poller);
void progress_clear_pollers(struct progress *progress);
bool progress_has_jobs(const struct progress *progress);
bool progress_has_only_calls(const struct progress *progress);
void progress_abandon_jobs(struct progress *progress);

#endif
