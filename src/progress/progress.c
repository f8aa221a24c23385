/* The dedicated thread, and how jobs reach it. */
#include <sched.h>
#include <stdlib.h>

#include <utlist.h>

#include "progress/state.h"
#include "progress/thread.h"
#include "util/memory.h"
#include "util/monotonic.h"
#include "util/platform.h"

/* Helpers leave without a word, so the thread looks this often whether they are still there. */
enum {
    STAND_BY_TIME = 200 * MICROSECOND,
    LONGEST_STAND_BY = 8000 * MICROSECOND, /* for drivers */
};

/* Sleep until there is work or, if there is one, the deadline passes. Returns false to end the
 * thread. */
static bool sleep_until_woken(struct progress *progress, const struct timespec *deadline)
{
    progress_report(progress, PROGRESS_SLEEPING);
    pthread_mutex_lock(&progress->inbox_lock);
    if (progress->inbox == NULL && !progress->woken && !progress->stopping) {
        if (deadline == NULL)
            pthread_cond_wait(&progress->wake, &progress->inbox_lock);
        else
            pthread_cond_timedwait(&progress->wake, &progress->inbox_lock, deadline);
    }
    progress->woken = false;

    bool goes_on = !progress->stopping;

    pthread_mutex_unlock(&progress->inbox_lock);
    return goes_on;
}

/* Returns false if it was woken. */
static bool stand_by(struct progress *progress)
{
    int64_t end = monotonic_nanoseconds() + STAND_BY_TIME;
    struct timespec deadline = monotonic_deadline(end);

    if (progress->owns_core) {
        while (progress->helpers > 0 && monotonic_nanoseconds() < end)
            sched_yield();
        return true;
    }
    pthread_mutex_lock(&progress->inbox_lock);
    progress->standing_by = true;
    if (progress->helpers > 0 && !progress->woken)
        pthread_cond_timedwait(&progress->wake, &progress->inbox_lock, &deadline);

    bool woken = progress->woken;

    progress->standing_by = progress->woken = false;
    pthread_mutex_unlock(&progress->inbox_lock);
    return !woken;
}

/* A helper that has lost its core does no steps, and nothing may wait for it. */
static void stand_by_while_helped(struct progress *progress)
{
    unsigned steps;

    do {
        steps = progress->helped_steps;
    } while (stand_by(progress) && progress->helpers > 0 && progress->helped_steps != steps);
}

/* Returns false if there is work. */
static bool nap_undisturbed(struct progress *progress, int64_t time)
{
    struct timespec deadline = monotonic_deadline(monotonic_nanoseconds() + time);

    pthread_mutex_lock(&progress->inbox_lock);
    if (progress->inbox == NULL && !progress->woken && !progress->stopping)
        pthread_cond_timedwait(&progress->wake, &progress->inbox_lock, &deadline);

    bool has_work = progress->inbox != NULL || progress->woken || progress->stopping;

    progress->woken = false;
    pthread_mutex_unlock(&progress->inbox_lock);
    return !has_work;
}

static bool take_driven_mark(struct progress *progress)
{
    bool was_driven = progress->is_driven && atomic_exchange(&progress->is_driven, false);

    return progress->drivers > 0 || (was_driven && progress->driven_jobs == 0);
}

/* Each look takes a shared core from the driver, and so holds up all its peers. A job that nobody
 * attends to ends this, as does a nap during which nobody has driven. Naps grow only while one job
 * follows hard on another, since nothing else advances between them. */
static void stand_by_while_driven(struct progress *progress)
{
    for (int64_t nap = STAND_BY_TIME;;) {
        unsigned starts = progress->driven_starts;

        if (!nap_undisturbed(progress, nap) || !take_driven_mark(progress))
            return;
        if (progress->drivers == 0 && progress->driven_starts - starts < nap / STAND_BY_TIME)
            nap = STAND_BY_TIME;
        else
            nap = 2 * nap < LONGEST_STAND_BY ? 2 * nap : LONGEST_STAND_BY;
    }
}

static bool rest(struct progress *progress, bool in_transit)
{
    struct timespec deadline;

    if (PLATFORM_MPI_ENDS_NAPS) {
        deadline = monotonic_deadline(step_next_due(progress));
        return sleep_until_woken(progress, &deadline);
    }
    switch (backoff_next(&progress->backoff, monotonic_nanoseconds(), in_transit, &deadline)) {
    case BACKOFF_NAP:
        return sleep_until_woken(progress, &deadline);
    case BACKOFF_YIELD:
        yield_core(&progress->backoff.yields);
        break;
    default:
        break;
    }
    progress_report(progress, PROGRESS_POLLING);
    return true;
}

static void *run(void *argument)
{
    struct progress *progress = argument;

    thread_set_up("ramify");
    for (;;) {
        pthread_mutex_lock(&progress->lock);

        bool idle = step_run(progress, false) == STEP_IDLE;
        bool listening = step_is_listening(progress);
        bool in_transit = idle && listening && step_in_transit(progress);
        bool is_driven = take_driven_mark(progress);

        progress->is_dormant = idle && !listening && !is_driven;
        pthread_mutex_unlock(&progress->lock);
        if (is_driven) {
            stand_by_while_driven(progress);
            idle = false;
        } else if (progress->helpers > 0) {
            stand_by_while_helped(progress);
            idle = false;
        }
        if (!idle)
            backoff_reset(&progress->backoff);
        else if (!(listening ? rest(progress, in_transit) : sleep_until_woken(progress, NULL)))
            return NULL;
    }
}

void progress_wake(struct progress *progress)
{
    pthread_mutex_lock(&progress->inbox_lock);
    progress->woken = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->inbox_lock);
}

static struct progress *create(void)
{
    struct progress *progress = allocate_zeroed(1, sizeof(*progress));

    pthread_mutex_init(&progress->inbox_lock, NULL);
    pthread_mutex_init(&progress->lock, NULL);
    thread_init_condition(&progress->wake);
    return progress;
}

struct progress *progress_create(void)
{
    struct progress *progress = create();

    progress_resume(progress);
    return progress;
}

struct progress *progress_create_threadless(void)
{
    struct progress *progress = create();

    progress->is_threadless = true;
    pthread_mutex_init(&progress->deputy.stepping, NULL);
    threadless_add(progress);
    return progress;
}

void progress_resume(struct progress *progress)
{
    progress->stopping = false;
    watch_catch_signal(&progress->watch, true);
    deputy_start(progress);
    thread_start_dedicated(&progress->thread, run, progress);
}

void progress_suspend(struct progress *progress)
{
    pthread_mutex_lock(&progress->inbox_lock);
    progress->stopping = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->inbox_lock);
    pthread_join(progress->thread, NULL);
    while (progress->references > 0)
        sched_yield();
    deputy_stop(&progress->deputy);
    watch_catch_signal(&progress->watch, false);
}

void progress_destroy(struct progress *progress)
{
    if (progress->is_threadless) {
        threadless_remove(progress);
        watch_catch_signal(&progress->watch, false);
        pthread_mutex_destroy(&progress->deputy.stepping);
    } else if (!progress->stopping) {
        progress_suspend(progress);
    }
    pthread_cond_destroy(&progress->wake);
    pthread_mutex_destroy(&progress->lock);
    pthread_mutex_destroy(&progress->inbox_lock);
    free(progress);
}

/* Counted under the inbox's lock: a job that a count includes must be ahead of the counter's next
 * one. */
void progress_submit(struct progress *progress, struct job *job, const struct job_type *type,
                     void *owner, unsigned flags)
{
    *job = (struct job){ .flags = flags, .type = type, .owner = owner, .progress = progress };
    pthread_mutex_lock(&progress->inbox_lock);
    DL_APPEND(progress->inbox, job);
    progress->submissions += (flags & JOB_IS_CALL) == 0;
    progress->has_new_jobs = true;
    if (!progress->standing_by || (flags & JOB_IS_AWAITED) == 0)
        pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->inbox_lock);
    if (progress->is_threadless)
        threadless_push(progress);
}

void progress_lock(struct progress *progress)
{
    pthread_mutex_lock(&progress->lock);
}

void progress_unlock(struct progress *progress)
{
    pthread_mutex_unlock(&progress->lock);
}

uint64_t progress_submissions(struct progress *progress)
{
    pthread_mutex_lock(&progress->inbox_lock);
    uint64_t submissions = progress->submissions;
    pthread_mutex_unlock(&progress->inbox_lock);
    return submissions;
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

static void report_call(const void *owner, double age, struct report *report)
{
    (void)owner;
    report_collective(report, "a barrier or the shutdown", age);
}

void progress_call(struct progress *progress, void (*start)(void *argument, struct completion done),
                   void *argument)
{
    static const struct job_type type = { .start = start_call,
                                          .finish = finish_call,
                                          .report = report_call };
    struct call call = { .start = start, .argument = argument };

    latch_init(&call.finished);
    progress_submit(progress, &call.job, &type, &call, JOB_IS_CALL);
    (progress->is_threadless ? threadless_wait : latch_wait)(&call.finished);
    latch_destroy(&call.finished);
}

void progress_configure(struct progress *progress, struct progress_settings settings)
{
    progress->listens_always = settings.listens_always;
    progress->welcomes_helpers = settings.welcomes_helpers && PLATFORM_THREADS_SHARE_MPI;
    progress->welcomes_drivers = settings.welcomes_drivers && PLATFORM_THREADS_SHARE_MPI;
    progress->owns_core = settings.owns_core;
    progress->backoff = (struct backoff){ .own_core = settings.owns_core };
    watch_start(&progress->watch, &settings);
}

void progress_observe(struct progress *progress, void (*observer)(enum progress_activity activity))
{
    progress->observer = observer;
}
