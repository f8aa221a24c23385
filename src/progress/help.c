/* Threads that advance transfers themselves, which spares them two hand-offs. */
#include "progress/state.h"
#include "util/monotonic.h"

/* After this much silence, a waiter sleeps and leaves the polling to the dedicated thread. */
enum {
    HELP_TIMEOUT = 200 * MICROSECOND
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

bool progress_help(struct progress *progress)
{
    if (!progress->welcomes_helpers)
        return false;

    enum step_result result = try_step(progress);

    if (result == STEP_NEEDS_THREAD)
        progress_wake(progress);
    return result == STEP_ADVANCED;
}

bool progress_test(struct progress *progress, struct latch *latch)
{
    if (!latch_count_while_closed(latch, &progress->references))
        return true;
    progress_help(progress);
    progress->references--;
    return latch_is_open(latch);
}

static bool help_until_open(struct progress *progress, struct latch *latch)
{
    static _Thread_local struct yield_record yields;
    int64_t give_up = 0;

    for (;;) {
        enum step_result result = try_step(progress);

        if (result == STEP_NEEDS_THREAD)
            return false;
        if (latch_is_open(latch))
            return true;
        if (result == STEP_ADVANCED) {
            give_up = 0;
            continue;
        }

        int64_t now = monotonic_nanoseconds();

        if (give_up == 0)
            give_up = now + HELP_TIMEOUT;
        else if (now > give_up)
            return false;
        if (progress->owns_core)
            continue;
        if (!yield_is_cheap(&yields, now))
            return false;
        yield_core(&yields);
    }
}

void progress_wait(struct progress *progress, struct latch *latch)
{
    if (!latch_count_while_closed(latch, &progress->references))
        return;
    if (progress->welcomes_helpers) {
        progress->helpers++;

        bool open = help_until_open(progress, latch);

        progress->helpers--;
        if (!open)
            progress_wake(progress);
    }
    progress->references--;
    latch_wait(latch);
}
