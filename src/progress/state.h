/* What the rounds (round.c), the dedicated thread (progress.c) and its helpers (help.c) share. */
#ifndef RAMIFY_PROGRESS_STATE_H
#define RAMIFY_PROGRESS_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "progress/backoff.h"
#include "progress/progress.h"

struct watch {
    int64_t patience;    /* 0 without a watchdog */
    int64_t quiet_since; /* 0 if the latest round did something */
    bool has_barked;
    unsigned signals_seen;
};

struct progress {
    pthread_t thread;
    struct backoff backoff; /* the dedicated thread's */

    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct job *inbox;
    bool stopping, summoned;
    bool standing_by; /* it naps briefly, because helpers are at work */
    uint64_t submissions;

    atomic_bool has_mail, welcomes_helpers, owns_core;
    atomic_uint helpers; /* waiters that keep doing rounds */
    atomic_uint helped_rounds;
    atomic_uint visitors; /* threads that keep this structure alive */

    /* Under the baton. A job is in one list at a time. */
    pthread_mutex_t baton;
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

enum round_result {
    ROUND_IDLE,
    ROUND_ADVANCED,
    ROUND_NEEDS_THREAD, /* a helper met a job that it may not run */
};

/* These three need the baton. */
enum round_result round_run(struct progress *progress, bool is_helper);
bool round_is_listening(const struct progress *progress);
bool round_in_transit(const struct progress *progress);

/* Hang reports (hang.c), under the baton too. */
void watch_start(struct watch *watch, const struct progress_habits *habits);
void watch_round(struct progress *progress, bool advanced);

/* Have the dedicated thread do a round soon, even if it is standing by. */
void progress_summon(struct progress *progress);

#endif
