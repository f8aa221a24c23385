/* What the steps (step.c), the dedicated thread (progress.c), its helpers (help.c) and its deputy
 * (deputy.c) share. */
#ifndef RAMIFY_PROGRESS_STATE_H
#define RAMIFY_PROGRESS_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "progress/backoff.h"
#include "progress/progress.h"

struct watch {
    int64_t timeout;     /* 0 without a watchdog */
    int64_t quiet_since; /* 0 if the latest step did something */
    bool has_expired;
    unsigned signals_seen;
    int signal; /* 0 if none */
    struct signals *signals;
    int64_t callback_since; /* 0 unless one is running */
};

struct deputy {
    pthread_t thread;
    pthread_mutex_t nap_lock;
    pthread_cond_t wake;
    bool stopping;

    /* When this step's first callback began, or 0. Many short ones count as a long one. */
    _Atomic int64_t away_since;

    atomic_bool may_step;
    pthread_mutex_t stepping;
    const struct progress *outer; /* what the lender had lent before */
};

struct progress {
    pthread_t thread;
    struct backoff backoff; /* the dedicated thread's */
    struct deputy deputy;
    bool is_threadless; /* it has neither of the two */
    struct progress *next_threadless;

    pthread_mutex_t inbox_lock;
    pthread_cond_t wake;
    struct job *inbox;
    bool stopping, woken;
    bool standing_by; /* it naps briefly, because helpers are at work */
    uint64_t submissions;

    atomic_bool has_new_jobs, welcomes_helpers, welcomes_drivers, owns_core;
    atomic_bool is_driven;   /* since the dedicated thread last looked */
    atomic_uint driven_jobs; /* that have not finished; changed under the progress lock */
    atomic_uint helpers;     /* waiters that keep doing steps */
    atomic_uint drivers; /* those of progress_drive() and of errands, which are not among them */
    atomic_uint helped_steps;
    atomic_uint driven_starts; /* changed under the progress lock */
    atomic_uint references;    /* threads that keep this structure alive */

    /* Under the progress lock. A job is in one list at a time. */
    pthread_mutex_t lock;
    struct job *waiting, *started, *completed;
    struct poller *pollers;
    bool listens_always;
    unsigned lone_steps; /* how many more a driver may do for its own job alone */
    bool is_dormant;     /* the dedicated thread sleeps until it is woken */
    struct watch watch;
    struct step_guard guard;
    void (*observer)(enum progress_activity activity); /* only the dedicated thread sets it */
};

static inline void progress_report(const struct progress *progress, enum progress_activity activity)
{
    if (progress->observer != NULL)
        progress->observer(activity);
}

enum step_result {
    STEP_IDLE,
    STEP_ADVANCED,
    STEP_NEEDS_THREAD, /* a helper met a job that it may not run */
};

/* These six need the progress lock. */
enum step_result step_run(struct progress *progress, bool is_helper);
void step_start(struct progress *progress, struct job *job);

/* If it is the only job, poll a few times for it alone. Returns whether anything happened. */
bool step_for_one(struct progress *progress, struct job *job, bool (*poll)(void *owner));
bool step_is_listening(const struct progress *progress);
bool step_in_transit(const struct progress *progress);
int64_t step_next_due(const struct progress *progress); /* if no message or job comes first */

/* The deputy's step, which finishes no job. Returns whether anything happened. */
bool step_beside_callback(struct progress *progress);

/* Hang reports (hang.c), under the progress lock too. */
void watch_start(struct watch *watch, const struct progress_settings *settings);
void watch_catch_signal(const struct watch *watch, bool catches);
void watch_step(struct progress *progress, bool advanced);
void watch_callback(struct watch *watch, int64_t since);

/* threadless.c. A push starts the new jobs and runs no callback; the other two serve all contexts.
 */
void threadless_add(struct progress *progress);
void threadless_remove(struct progress *progress);
void threadless_push(struct progress *progress);
bool threadless_step(void);
void threadless_wait(struct latch *latch);

void deputy_start(struct progress *progress);
void deputy_stop(struct deputy *deputy);

/* Have the dedicated thread do a step soon, even if it is standing by. */
void progress_wake(struct progress *progress);

#endif
