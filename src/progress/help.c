/* Threads that advance transfers themselves, which spares them two hand-offs. */
#include "progress/state.h"
#include "util/monotonic.h"

/* After this much silence, a waiter sleeps and leaves the polling to the dedicated thread. */
enum {
    PATIENCE = 200 * MICROSECOND
};

static enum round_result try_round(struct progress *progress)
{
    enum round_result result = ROUND_NEEDS_THREAD;

    if (pthread_mutex_trylock(&progress->baton) != 0)
        return ROUND_IDLE;
    if (progress->welcomes_helpers)
        result = round_run(progress, true);
    if (result == ROUND_IDLE && progress->helpers > 0)
        progress_report(progress, PROGRESS_POLLING);
    progress->helped_rounds++;
    pthread_mutex_unlock(&progress->baton);
    return result;
}

bool progress_help(struct progress *progress)
{
    if (!progress->welcomes_helpers)
        return false;

    enum round_result result = try_round(progress);

    if (result == ROUND_NEEDS_THREAD)
        progress_summon(progress);
    return result == ROUND_ADVANCED;
}

bool progress_test(struct progress *progress, struct latch *latch)
{
    if (!latch_count_while_closed(latch, &progress->visitors))
        return true;
    progress_help(progress);
    progress->visitors--;
    return latch_is_open(latch);
}

static bool help_until_open(struct progress *progress, struct latch *latch)
{
    static _Thread_local struct yield_record yields;
    int64_t give_up = 0;

    for (;;) {
        enum round_result result = try_round(progress);

        if (result == ROUND_NEEDS_THREAD)
            return false;
        if (latch_is_open(latch))
            return true;
        if (result == ROUND_ADVANCED) {
            give_up = 0;
            continue;
        }

        int64_t now = monotonic_nanoseconds();

        if (give_up == 0)
            give_up = now + PATIENCE;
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
    if (!latch_count_while_closed(latch, &progress->visitors))
        return;
    if (progress->welcomes_helpers) {
        progress->helpers++;

        bool open = help_until_open(progress, latch);

        progress->helpers--;
        if (!open)
            progress_summon(progress);
    }
    progress->visitors--;
    latch_wait(latch);
}
