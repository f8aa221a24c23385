/* Threads that advance transfers themselves, which spares them two hand-offs. */
#include <stdlib.h>

#include "progress/errand.h"
#include "progress/state.h"
#include "util/memory.h"
#include "util/monotonic.h"

enum {
    /* After this much silence, a waiter sleeps and leaves the polling to the dedicated thread. */
    HELP_TIMEOUT = 200 * MICROSECOND,

    /* A collective waits for the slowest rank, and each hop that sleeps makes all ranks wait. */
    DRIVE_TIMEOUT = 5000 * MICROSECOND,

    /* An answer from another core comes within this time, and a yield would only delay it. */
    DRIVE_SPIN_TIME = 20 * MICROSECOND,
};

/* In a row, since all other traffic waits meanwhile. */
enum {
    MOST_LONE_STEPS = 256
};

/* What a thread waits for: a latch, or else an errand. */
struct goal {
    struct latch *latch;
    struct errand *errand;
    bool drives;
};

static enum step_result try_step(struct progress *progress)
{
    enum step_result result = STEP_NEEDS_THREAD;

    if (pthread_mutex_trylock(&progress->lock) != 0)
        return STEP_IDLE;
    if (progress->welcomes_helpers)
        result = step_run(progress, true);
    if (result == STEP_IDLE && progress->helpers > 0)
        progress_report(progress, PROGRESS_POLLING);
    progress->helped_steps++;
    pthread_mutex_unlock(&progress->lock);
    return result;
}

/* The dedicated thread clears the mark at each look, so whole steps never cease for long. */
static void mark_driven(struct progress *progress)
{
    if (atomic_load_explicit(&progress->is_driven, memory_order_relaxed))
        return;
    atomic_store_explicit(&progress->is_driven, true, memory_order_relaxed);
    progress->lone_steps = 0;
}

static enum step_result try_to_drive(struct progress *progress, struct errand *errand)
{
    enum step_result result = STEP_NEEDS_THREAD;

    if (pthread_mutex_trylock(&progress->lock) != 0)
        return STEP_IDLE;
    if (progress->welcomes_drivers) {
        mark_driven(progress);
        if (progress->lone_steps > 0 && errand != NULL && errand->poll != NULL &&
            step_for_one(progress, &errand->job, errand->poll)) {
            progress->lone_steps--;
            result = STEP_ADVANCED;
        } else {
            progress->lone_steps = MOST_LONE_STEPS;
            result = step_run(progress, true);
        }
    }
    pthread_mutex_unlock(&progress->lock);
    return result;
}

bool progress_help(struct progress *progress)
{
    if (progress->is_threadless)
        return threadless_step();
    if (!progress->welcomes_helpers)
        return false;

    enum step_result result = try_step(progress);

    if (result == STEP_NEEDS_THREAD)
        progress_wake(progress);
    return result == STEP_ADVANCED;
}

/* The dedicated thread may be standing by, so a driver's test must do the work even where helpers
 * are not welcome. */
static void help_once(struct progress *progress, struct goal goal)
{
    if (!goal.drives || !progress->welcomes_drivers || progress->welcomes_helpers ||
        progress->is_threadless)
        progress_help(progress);
    else if (try_to_drive(progress, goal.errand) == STEP_NEEDS_THREAD)
        progress_wake(progress);
}

bool progress_test(struct progress *progress, struct latch *latch, bool drives)
{
    if (!latch_count_while_closed(latch, &progress->references))
        return true;
    help_once(progress, (struct goal){ .latch = latch, .drives = drives });
    progress->references--;
    return latch_is_open(latch);
}

static bool help_until_reached(struct progress *progress, struct goal goal)
{
    static _Thread_local struct yield_record yields;
    int64_t quiet_since = 0;

    for (;;) {
        enum step_result result =
            goal.drives ? try_to_drive(progress, goal.errand) : try_step(progress);

        if (result == STEP_NEEDS_THREAD)
            return false;
        if (goal.latch != NULL ? latch_is_open(goal.latch) : errand_has_finished(goal.errand))
            return true;
        if (result == STEP_ADVANCED) {
            quiet_since = 0;
            continue;
        }

        int64_t now = monotonic_nanoseconds();

        if (quiet_since == 0)
            quiet_since = now;
        else if (now - quiet_since > (goal.drives ? DRIVE_TIMEOUT : HELP_TIMEOUT))
            return false;
        if (progress->owns_core || (goal.drives && now - quiet_since < DRIVE_SPIN_TIME))
            continue;
        if (!yield_is_cheap(&yields, now))
            return false;
        yield_core(&yields);
    }
}

/* Returns whether the goal is reached. If not, the dedicated thread has been told to go on. */
static bool help(struct progress *progress, struct goal goal)
{
    if (!(goal.drives ? progress->welcomes_drivers : progress->welcomes_helpers))
        return false;

    atomic_uint *waiters = goal.drives ? &progress->drivers : &progress->helpers;

    ++*waiters;

    bool is_reached = help_until_reached(progress, goal);

    --*waiters;
    if (!is_reached)
        progress_wake(progress);
    return is_reached;
}

static void wait_for_latch(struct progress *progress, struct latch *latch, bool drives)
{
    if (!latch_count_while_closed(latch, &progress->references))
        return;
    if (!help(progress, (struct goal){ .latch = latch, .drives = drives }) &&
        progress->is_threadless)
        threadless_wait(latch);
    progress->references--;
    latch_wait(latch);
}

void progress_wait(struct progress *progress, struct latch *latch)
{
    wait_for_latch(progress, latch, false);
}

void progress_drive(struct progress *progress, struct latch *latch)
{
    wait_for_latch(progress, latch, true);
}

/* Jobs start in the order of their submission, so none may be queued. */
void progress_start(struct progress *progress, struct job *job, const struct job_type *type,
                    void *owner, unsigned flags)
{
    if (pthread_mutex_trylock(&progress->lock) == 0) {
        bool may_start =
            progress->welcomes_drivers && progress->waiting == NULL && !progress->has_new_jobs;
        bool must_wake = may_start && progress->is_dormant;

        if (may_start) {
            *job = (struct job){ flags | JOB_IS_DRIVEN, type, owner, .progress = progress };
            progress->is_dormant = false;
            mark_driven(progress);
            atomic_store_explicit(&progress->driven_starts, progress->driven_starts + 1,
                                  memory_order_relaxed);
            progress->drivers++; /* its sends may take long, and the job is attended to */
            step_start(progress, job);
            progress->drivers--;
        }
        pthread_mutex_unlock(&progress->lock);
        if (must_wake)
            progress_wake(progress);
        if (may_start)
            return;
    }
    progress_submit(progress, job, type, owner, flags);
}

void errand_start(struct errand *errand, struct progress *progress, const struct job_type *type,
                  void *owner)
{
    atomic_store_explicit(&errand->state, NULL, memory_order_relaxed);
    progress_start(progress, &errand->job, type, owner, JOB_IS_AWAITED);
}

void errand_finish(struct errand *errand)
{
    struct latch *sleeper = atomic_exchange(&errand->state, errand);

    if (sleeper != NULL)
        latch_open(sleeper);
}

bool errand_test(struct errand *errand)
{
    if (!errand_has_finished(errand))
        help_once(errand->job.progress, (struct goal){ .errand = errand, .drives = true });
    return errand_has_finished(errand);
}

/* Not on the stack: Open MPI puts a mutex there in its next wait, unseen by the thread sanitizer,
 * which then takes the use of that mutex for a race with this latch's end. */
static void sleep_until_finished(struct errand *errand, bool is_threadless)
{
    struct latch *finished = allocate(sizeof(*finished));

    latch_init(finished);
    if (atomic_compare_exchange_strong(&errand->state, &(void *){ NULL }, finished))
        (is_threadless ? threadless_wait : latch_wait)(finished);
    latch_destroy(finished);
    free(finished);
}

void errand_wait(struct errand *errand)
{
    struct progress *progress = errand->job.progress;

    if (!errand_has_finished(errand) &&
        !help(progress, (struct goal){ .errand = errand, .drives = true }))
        sleep_until_finished(errand, progress->is_threadless);
}

void errand_run(struct errand *errand, struct progress *progress, const struct job_type *type,
                void *owner)
{
    progress->references++;
    errand_start(errand, progress, type, owner);
    errand_wait(errand);
    progress->references--;
}
