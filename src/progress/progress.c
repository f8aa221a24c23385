#include "progress/progress.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "progress/backoff.h"
#include "util/latch.h"
#include "util/log.h"
#include "util/memory.h"

/* Starting packs data and finishing runs callbacks; relaying must not wait for all of them. */
enum {
    JOBS_PER_ROUND = 64
};

struct progress {
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct job *inbox;
    atomic_bool has_mail; /* read without the lock */
    bool stopping;
    uint64_t submissions;

    /* The thread's own. A job is in one list at a time. */
    struct job *waiting, *started, *completed;
    struct poller *pollers;
    bool listen_always;
    struct backoff backoff;
};

static _Thread_local const struct progress *current;

static void complete_job(void *argument)
{
    struct job *job = argument;

    DL_DELETE(job->progress->started, job);
    DL_APPEND(job->progress->completed, job);
}

struct completion job_completion(struct job *job)
{
    return (struct completion){ complete_job, job };
}

bool progress_has_jobs(const struct progress *progress)
{
    return progress->started != NULL || progress->completed != NULL;
}

static bool is_listening(const struct progress *progress)
{
    return progress->listen_always || progress_has_jobs(progress);
}

static bool start_jobs(struct progress *progress)
{
    int count = 0;

    if (progress->has_mail) {
        pthread_mutex_lock(&progress->lock);
        DL_CONCAT(progress->waiting, progress->inbox);
        progress->inbox = NULL;
        progress->has_mail = false;
        pthread_mutex_unlock(&progress->lock);
    }
    for (; count < JOBS_PER_ROUND && progress->waiting != NULL; count++) {
        struct job *job = progress->waiting;

        DL_DELETE(progress->waiting, job);
        if (job->type->finish != NULL)
            DL_APPEND(progress->started, job);
        job->type->start(job->owner);
    }
    return count > 0;
}

static bool poll_all(struct progress *progress)
{
    bool advanced = false;

    if (is_listening(progress))
        for (struct poller *poller = progress->pollers; poller != NULL; poller = poller->next)
            advanced |= poller->poll(poller->argument);
    return advanced;
}

static bool in_transit(const struct progress *progress)
{
    for (struct poller *poller = progress->pollers; poller != NULL; poller = poller->next)
        if (poller->in_transit != NULL && poller->in_transit(poller->argument))
            return true;
    return false;
}

/* Finishing the last job ends the listening, and would strand a peer whose early message has begun
 * to arrive. That peer is sending, so the delay is short. */
static bool must_linger(const struct progress *progress)
{
    return !progress->listen_always && progress->started == NULL &&
           progress->completed->next == NULL && in_transit(progress);
}

static bool finish_jobs(struct progress *progress)
{
    int count = 0;

    for (; count < JOBS_PER_ROUND && progress->completed != NULL && !must_linger(progress);
         count++) {
        struct job *job = progress->completed;

        DL_DELETE(progress->completed, job);
        job->type->finish(job->owner);
    }
    return count > 0;
}

/* Sleep until mail comes or, if there is one, the deadline passes. Returns false to end the thread.
 */
static bool doze(struct progress *progress, const struct timespec *deadline)
{
    pthread_mutex_lock(&progress->lock);
    if (progress->inbox == NULL && !progress->stopping) {
        if (deadline == NULL)
            pthread_cond_wait(&progress->wake, &progress->lock);
        else
            pthread_cond_timedwait(&progress->wake, &progress->lock, deadline);
    }

    bool goes_on = !progress->stopping;

    pthread_mutex_unlock(&progress->lock);
    return goes_on;
}

static bool rest(struct progress *progress)
{
    struct timespec deadline;

    if (!is_listening(progress))
        return doze(progress, NULL);
    switch (backoff_next(&progress->backoff, backoff_now(), in_transit(progress), &deadline)) {
    case BACKOFF_NAP:
        return doze(progress, &deadline);
    case BACKOFF_YIELD:
        sched_yield();
        return true;
    default:
        return true;
    }
}

static void *run(void *argument)
{
    struct progress *progress = argument;

    current = progress;
    pthread_setname_np(pthread_self(), "ramify");
    for (;;) {
        bool advanced = start_jobs(progress);

        advanced |= poll_all(progress);
        advanced |= finish_jobs(progress);
        if (advanced)
            backoff_reset(&progress->backoff);
        else if (!rest(progress))
            return NULL;
    }
}

struct progress *progress_create(void)
{
    struct progress *progress = allocate_zeroed(1, sizeof(*progress));
    pthread_condattr_t monotonic;

    pthread_mutex_init(&progress->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&progress->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);

    int error = pthread_create(&progress->thread, NULL, run, progress);

    if (error != 0)
        log_fatal("cannot start the progress thread: %s", strerror(error));
    return progress;
}

void progress_destroy(struct progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    progress->stopping = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    pthread_cond_destroy(&progress->wake);
    pthread_mutex_destroy(&progress->lock);
    free(progress);
}

/* Counted under the lock: a job that a count includes must be ahead of the counter's next one. */
static void post(struct progress *progress, struct job *job, const struct job_type *type,
                 void *owner, bool counted)
{
    *job = (struct job){ .type = type, .owner = owner, .progress = progress };
    pthread_mutex_lock(&progress->lock);
    DL_APPEND(progress->inbox, job);
    progress->submissions += counted;
    progress->has_mail = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
}

void progress_submit(struct progress *progress, struct job *job, const struct job_type *type,
                     void *owner)
{
    post(progress, job, type, owner, true);
}

uint64_t progress_submissions(struct progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    uint64_t submissions = progress->submissions;
    pthread_mutex_unlock(&progress->lock);
    return submissions;
}

bool progress_is_current(const struct progress *progress)
{
    return current != NULL && current == progress;
}

struct call {
    struct job job;
    void (*start)(void *argument, struct completion done);
    void *argument;
    struct latch finished;
};

static void start_call(void *owner)
{
    struct call *call = owner;

    call->start(call->argument, job_completion(&call->job));
}

static void finish_call(void *owner)
{
    latch_open(&((struct call *)owner)->finished);
}

void progress_call(struct progress *progress, void (*start)(void *argument, struct completion done),
                   void *argument)
{
    static const struct job_type type = { .start = start_call, .finish = finish_call };
    struct call call = { .start = start, .argument = argument };

    latch_init(&call.finished);
    post(progress, &call.job, &type, &call, false);
    latch_wait(&call.finished);
    latch_destroy(&call.finished);
}

void progress_set_policy(struct progress *progress, bool listen_always, bool own_core)
{
    progress->listen_always = listen_always;
    progress->backoff = (struct backoff){ .own_core = own_core };
}

void progress_add_poller(struct progress *progress, struct poller *poller)
{
    LL_APPEND(progress->pollers, poller);
}

void progress_clear_pollers(struct progress *progress)
{
    progress->pollers = NULL;
}

void progress_abandon_jobs(struct progress *progress)
{
    struct job *job, *next;

    DL_FOREACH_SAFE (progress->started, job, next)
        if (job->type->abandon != NULL)
            job->type->abandon(job->owner);
}
