/* Progress without a thread, for programs that may call MPI from one thread only. A wait advances
 * every such context, since a rank may wait for the one while its peers need it in another. */
#include <time.h>

#include <utlist.h>

#include "progress/state.h"
#include "util/monotonic.h"

/* Only that one thread uses it. */
static struct progress *all;

void threadless_add(struct progress *progress)
{
    LL_PREPEND2(all, progress, next_threadless);
}

void threadless_remove(struct progress *progress)
{
    LL_DELETE2(all, progress, next_threadless);
}

/* A lock that is taken is that of a callback which has led here. */
static bool step_all(bool *in_transit)
{
    bool advanced = false;

    for (struct progress *progress = all; progress != NULL; progress = progress->next_threadless) {
        if (pthread_mutex_trylock(&progress->lock) != 0)
            continue;
        advanced |= step_run(progress, false) != STEP_IDLE;
        *in_transit = *in_transit || (step_is_listening(progress) && step_in_transit(progress));
        pthread_mutex_unlock(&progress->lock);
    }
    return advanced;
}

bool threadless_step(void)
{
    return step_all(&(bool){ false });
}

void threadless_push(struct progress *progress)
{
    if (pthread_mutex_trylock(&progress->lock) != 0)
        return;
    step_run(progress, true);
    pthread_mutex_unlock(&progress->lock);
}

static void nap_until(const struct timespec *deadline)
{
    int64_t rest = (int64_t)deadline->tv_sec * SECOND + deadline->tv_nsec - monotonic_nanoseconds();

    if (rest > 0)
        nanosleep(&(struct timespec){ .tv_sec = rest / SECOND, .tv_nsec = rest % SECOND }, NULL);
}

void threadless_wait(struct latch *latch)
{
    struct backoff backoff = { 0 };

    while (!latch_is_open(latch)) {
        struct timespec deadline;
        bool in_transit = false;

        if (step_all(&in_transit)) {
            backoff_reset(&backoff);
            continue;
        }

        enum backoff_step rest =
            backoff_next(&backoff, monotonic_nanoseconds(), in_transit, &deadline);

        if (rest == BACKOFF_NAP)
            nap_until(&deadline);
        else if (rest == BACKOFF_YIELD)
            yield_core(&backoff.yields);
    }
}
