/* A job that its one owner starts and then waits for, at the least cost: as a rule the owner's
 * thread does all the work, and takes no lock but the progress lock. */
#ifndef RAMIFY_PROGRESS_ERRAND_H
#define RAMIFY_PROGRESS_ERRAND_H

#include <stdatomic.h>

#include "progress/progress.h"

struct errand {
    struct job job;

    /* Unless NULL: advances this job alone, with the job's owner, and faster than a step would. */
    bool (*poll)(void *owner);

    /* NULL while it runs, or the latch at which its owner sleeps. Afterwards, its own address. */
    _Atomic(void *) state;
};

/* As progress_start(). The job's `finish` must end with errand_finish(). */
void errand_start(struct errand *errand, struct progress *progress, const struct job_type *type,
                  void *owner);
void errand_finish(struct errand *errand);

static inline bool errand_has_finished(struct errand *errand)
{
    return atomic_load_explicit(&errand->state, memory_order_acquire) == errand;
}

/* Unless the errand has finished, no other thread may be destroying its progress meanwhile. The
 * wait is not for the progress thread. */
bool errand_test(struct errand *errand);
void errand_wait(struct errand *errand);

/* Start it and wait. Here the progress may be destroyed as soon as the job has started. */
void errand_run(struct errand *errand, struct progress *progress, const struct job_type *type,
                void *owner);

#endif
