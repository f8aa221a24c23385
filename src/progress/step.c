/* One step of the work: start jobs, poll, finish jobs. */
#include <math.h>

#include <utlist.h>

#include "progress/state.h"
#include "util/log.h"
#include "util/monotonic.h"
#include "util/platform.h"

/* Starting makes datatypes and finishing runs callbacks; relaying must not wait for all of them. */
enum {
    JOBS_PER_STEP = 64
};

enum {
    POLLS_FOR_ONE = 32
};

static _Thread_local const struct progress *stepping;
#define current PER_THREAD(stepping)

bool progress_is_any_current(void)
{
    return current != NULL;
}

bool progress_is_current(const struct progress *progress)
{
    return current != NULL && current == progress;
}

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

void progress_defer(struct progress *progress, struct job *job, const struct job_type *type,
                    void *owner)
{
    *job = (struct job){ .type = type, .owner = owner, .progress = progress };
    DL_APPEND(progress->completed, job);
}

static void count_driven(struct progress *progress, int change)
{
    atomic_store_explicit(&progress->driven_jobs,
                          atomic_load_explicit(&progress->driven_jobs, memory_order_relaxed) +
                              (unsigned)change,
                          memory_order_relaxed);
}

bool progress_has_jobs(const struct progress *progress)
{
    return progress->started != NULL || progress->completed != NULL;
}

static bool heads_with(const struct job *list, unsigned flags)
{
    return list != NULL && (list->flags & flags) != 0;
}

static bool are_calls(const struct job *list)
{
    while (heads_with(list, JOB_IS_CALL))
        list = list->next;
    return list == NULL;
}

bool progress_has_only_calls(const struct progress *progress)
{
    return are_calls(progress->waiting) && are_calls(progress->started) &&
           are_calls(progress->completed);
}

bool step_is_listening(const struct progress *progress)
{
    return progress->listens_always || progress_has_jobs(progress);
}

/* Many end before any whole step, and are spared the clock. */
static void date_driven_jobs(struct progress *progress)
{
    struct job *job = progress->started != NULL ? progress->started->prev : NULL;

    if (job == NULL || job->started_at != 0)
        return;

    int64_t now = monotonic_nanoseconds();

    do {
        job->started_at = now;
        job = job->prev;
    } while (job != progress->started->prev && job->started_at == 0);
}

/* Jobs may pass a call: its submitter is blocked, so they are other threads', in no order with it.
 */
static bool start_jobs(struct progress *progress, unsigned barred)
{
    struct job *job, *next;
    int count = 0;

    if (progress->has_new_jobs) {
        pthread_mutex_lock(&progress->inbox_lock);
        DL_CONCAT(progress->waiting, progress->inbox);
        progress->inbox = NULL;
        progress->has_new_jobs = false;
        pthread_mutex_unlock(&progress->inbox_lock);
    }

    date_driven_jobs(progress);

    int64_t now = progress->waiting != NULL ? monotonic_nanoseconds() : 0;

    DL_FOREACH_SAFE (progress->waiting, job, next) {
        if (job->flags & barred)
            continue;
        DL_DELETE(progress->waiting, job);
        if (job->type->finish != NULL)
            DL_APPEND(progress->started, job);
        job->started_at = now;
        job->type->start(job->owner);
        log_clear_subject();
        if (++count == JOBS_PER_STEP)
            break;
    }
    return count > 0;
}

static bool poll_all(struct progress *progress)
{
    bool advanced = false;

    if (step_is_listening(progress))
        for (struct poller *poller = progress->pollers; poller != NULL; poller = poller->next)
            advanced |= poller->poll(poller->argument);
    return advanced;
}

bool step_in_transit(const struct progress *progress)
{
    for (struct poller *poller = progress->pollers; poller != NULL; poller = poller->next)
        if (poller->in_transit != NULL && poller->in_transit(poller->argument))
            return true;
    return false;
}

int64_t step_next_due(const struct progress *progress)
{
    double due = (double)(monotonic_nanoseconds() + SECOND) / SECOND;

    for (struct poller *poller = progress->pollers; poller != NULL; poller = poller->next)
        if (poller->next_due != NULL)
            due = fmin(due, poller->next_due(poller->argument));
    return (int64_t)ceil(due * SECOND);
}

/* Finishing the last job ends the listening, and would strand a peer whose early message has begun
 * to arrive. That peer is sending, so the delay is short. */
static bool must_linger(const struct progress *progress)
{
    return !progress->listens_always && progress->started == NULL &&
           progress->completed->next == NULL && step_in_transit(progress);
}

static bool finish_jobs(struct progress *progress, unsigned barred)
{
    int count = 0;

    for (; count < JOBS_PER_STEP && progress->completed != NULL &&
           !heads_with(progress->completed, barred) && !must_linger(progress);
         count++) {
        struct job *job = progress->completed;

        DL_DELETE(progress->completed, job);
        if (job->flags & JOB_IS_DRIVEN)
            count_driven(progress, -1);
        job->type->finish(job->owner);
        log_clear_subject();
    }
    if (count > 0)
        atomic_store_explicit(&progress->deputy.away_since, 0, memory_order_relaxed);
    return count > 0;
}

void progress_guard(struct progress *progress, struct step_guard guard)
{
    progress->guard = guard;
}

/* Returns the end of this guard, since the step may set another. */
static struct completion enter_guard(const struct progress *progress)
{
    completion_run((struct completion){ progress->guard.enter, progress->guard.argument });
    return (struct completion){ progress->guard.leave, progress->guard.argument };
}

enum step_result step_run(struct progress *progress, bool is_helper)
{
    unsigned barred_starts = is_helper ? JOB_IS_CALL : 0;
    unsigned barred_finishes = is_helper ? JOB_CALLS_BACK : 0;
    const struct progress *outer = current;
    struct completion leave = enter_guard(progress);

    current = progress;

    bool advanced = start_jobs(progress, barred_starts);

    advanced |= poll_all(progress);
    advanced |= finish_jobs(progress, barred_finishes);
    watch_step(progress, advanced);
    current = outer;
    completion_run(leave);
    if (advanced)
        progress_report(progress, PROGRESS_WORKING);
    if (heads_with(progress->waiting, barred_starts) ||
        heads_with(progress->completed, barred_finishes))
        return STEP_NEEDS_THREAD;
    return advanced ? STEP_ADVANCED : STEP_IDLE;
}

void step_start(struct progress *progress, struct job *job)
{
    const struct progress *outer = current;
    struct completion leave = enter_guard(progress);

    current = progress;
    DL_APPEND(progress->started, job);
    job->type->start(job->owner);
    count_driven(progress, 1);
    log_clear_subject();
    current = outer;
    completion_run(leave);
}

bool step_for_one(struct progress *progress, struct job *job, bool (*poll)(void *owner))
{
    if (progress->started != job || job->next != NULL || progress->completed != NULL)
        return false;

    const struct progress *outer = current;
    struct completion leave = enter_guard(progress);
    bool advanced = false;

    current = progress;
    for (int polls = 0; polls < POLLS_FOR_ONE && progress->completed == NULL; polls++)
        advanced |= poll(job->owner);
    advanced |= finish_jobs(progress, JOB_CALLS_BACK);
    if (advanced) {
        date_driven_jobs(progress);
        watch_step(progress, true);
    }
    current = outer;
    completion_run(leave);
    return advanced;
}

/* The callback may be calling MPI, and only those who listen always are sure that two threads may.
 */
bool step_beside_callback(struct progress *progress)
{
    bool advanced = false;

    current = progress;
    date_driven_jobs(progress);
    if (progress->listens_always && PLATFORM_THREADS_SHARE_MPI) {
        struct completion leave = enter_guard(progress);

        advanced = start_jobs(progress, JOB_IS_CALL);
        advanced |= poll_all(progress);
        completion_run(leave);
    }
    watch_step(progress, advanced);
    return advanced;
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
