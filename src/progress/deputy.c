/*
 * The thread that keeps a rank relaying while a callback lasts.
 *
 * A callback keeps the progress lock, so that no other job finishes and the order holds, but lends
 * out what the lock guards. Nobody tells the deputy, since that would cost every short callback a
 * wake-up: it looks by itself, and more often if it has lately been needed.
 */
#include "progress/state.h"
#include "progress/thread.h"
#include "util/monotonic.h"
#include "util/platform.h"

enum {
    PATIENCE = 1000 * MICROSECOND,
    LONGEST_NAP = 10 * PATIENCE,
    NAP_DIVISOR = 8, /* of the time since it was needed */
};

/* The one that this thread has lent out. A callback may help another context. */
static _Thread_local const struct progress *lent;

void progress_lend(struct progress *progress)
{
    progress->deputy.outer = PER_THREAD(lent);
    PER_THREAD(lent) = progress;
    atomic_store_explicit(&progress->deputy.may_step, true, memory_order_release);
}

bool progress_recall(struct progress *progress)
{
    struct deputy *deputy = &progress->deputy;

    if (PER_THREAD(lent) != progress)
        return false;
    PER_THREAD(lent) = deputy->outer;
    deputy->may_step = false;
    pthread_mutex_lock(&deputy->stepping);
    pthread_mutex_unlock(&deputy->stepping);
    return true;
}

void progress_begin_callback(struct progress *progress)
{
    struct deputy *deputy = &progress->deputy;
    int64_t now = monotonic_nanoseconds();

    watch_callback(&progress->watch, now);
    if (deputy->away_since == 0)
        atomic_store_explicit(&deputy->away_since, now, memory_order_relaxed);
    progress_lend(progress);
}

void progress_end_callback(struct progress *progress)
{
    progress_recall(progress);
    watch_callback(&progress->watch, 0);
}

/* Returns false to end the thread. */
static bool nap_until(struct deputy *deputy, const struct timespec *deadline)
{
    pthread_mutex_lock(&deputy->nap_lock);
    if (!deputy->stopping)
        pthread_cond_timedwait(&deputy->wake, &deputy->nap_lock, deadline);

    bool goes_on = !deputy->stopping;

    pthread_mutex_unlock(&deputy->nap_lock);
    return goes_on;
}

/* The first look at `may_step` leaves the mutex to a callback that has ended. */
static bool try_step(struct progress *progress, bool *in_transit)
{
    struct deputy *deputy = &progress->deputy;
    bool advanced = false;

    if (!deputy->may_step)
        return false;
    pthread_mutex_lock(&deputy->stepping);
    if (deputy->may_step) {
        advanced = step_beside_callback(progress);
        *in_transit = !advanced && progress->listens_always && step_in_transit(progress);
    }
    pthread_mutex_unlock(&deputy->stepping);
    return advanced;
}

static void stand_in(struct progress *progress, int64_t away_since, struct backoff *backoff)
{
    backoff_reset(backoff);
    while (progress->deputy.away_since == away_since) {
        struct timespec deadline;
        bool in_transit = false;

        if (try_step(progress, &in_transit)) {
            backoff_reset(backoff);
            continue;
        }

        enum backoff_step rest =
            backoff_next(backoff, monotonic_nanoseconds(), in_transit, &deadline);

        if (rest == BACKOFF_NAP)
            nap_until(&progress->deputy, &deadline);
        else if (rest == BACKOFF_YIELD)
            yield_core(&backoff->yields);
    }
}

static void *run(void *argument)
{
    struct progress *progress = argument;
    struct backoff backoff = { 0 };
    struct timespec deadline;
    int64_t needed_at = 0;

    thread_set_up("ramify-deputy");
    do {
        int64_t now = monotonic_nanoseconds(), away_since = progress->deputy.away_since;

        if (away_since != 0 && now - away_since >= PATIENCE) {
            stand_in(progress, away_since, &backoff);
            needed_at = now = monotonic_nanoseconds();
        }

        int64_t nap = PATIENCE + (now - needed_at) / NAP_DIVISOR;

        deadline = monotonic_deadline(now + (nap < LONGEST_NAP ? nap : LONGEST_NAP));
    } while (nap_until(&progress->deputy, &deadline));
    return NULL;
}

void deputy_start(struct progress *progress)
{
    struct deputy *deputy = &progress->deputy;

    deputy->stopping = false;
    pthread_mutex_init(&deputy->stepping, NULL);
    pthread_mutex_init(&deputy->nap_lock, NULL);
    thread_init_condition(&deputy->wake);
    thread_start(&deputy->thread, run, progress);
}

void deputy_stop(struct deputy *deputy)
{
    pthread_mutex_lock(&deputy->nap_lock);
    deputy->stopping = true;
    pthread_cond_signal(&deputy->wake);
    pthread_mutex_unlock(&deputy->nap_lock);
    pthread_join(deputy->thread, NULL);
    pthread_cond_destroy(&deputy->wake);
    pthread_mutex_destroy(&deputy->nap_lock);
    pthread_mutex_destroy(&deputy->stepping);
}
