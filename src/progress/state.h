/* What the steps (step.c), the dedicated thread (progress.c) and its helpers (help.c) share. */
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
};

struct progress {
    pthread_t thread;
    struct backoff backoff; /* the dedicated thread's */

    pthread_mutex_t inbox_lock;
    pthread_cond_t wake;
    struct job *inbox;
    bool stopping, woken;
    bool standing_by; /* it naps briefly, because helpers are at work */
    uint64_t submissions;

    atomic_bool has_new_jobs, welcomes_helpers, owns_core;
    atomic_uint helpers; /* waiters that keep doing steps */
    atomic_uint helped_steps;
    atomic_uint references; /* threads that keep this structure alive */

    /* Under the progress lock. A job is in one list at a time. */
    pthread_mutex_t lock;
    struct job *waiting, *started, *completed;
    struct poller *pollers;
    bool listens_always;
    struct watch watch;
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

/* These three need the progress lock. */
enum step_result step_run(struct progress *progress, bool is_helper);
bool step_is_listening(const struct progress *progress);
bool step_in_transit(const struct progress *progress);

/* Hang reports (hang.c), under the progress lock too. */
void watch_start(struct watch *watch, const struct progress_settings *settings);
void watch_step(struct progress *progress, bool advanced);

/* Have the dedicated thread do a step soon, even if it is standing by. */
void progress_wake(struct progress *progress);

#endif
