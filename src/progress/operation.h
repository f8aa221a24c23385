/* A job that the program can test, wait for, and let go of at any time. From any thread. */
#ifndef RAMIFY_PROGRESS_OPERATION_H
#define RAMIFY_PROGRESS_OPERATION_H

#include <stdatomic.h>

#include "progress/progress.h"

struct operation {
    struct job job;
    atomic_uint references;
    bool is_driven;
    struct latch finished;
    struct completion destroy;
};

/* With one reference, the caller's. Releasing the last runs `destroy`, which frees the owner. */
void operation_init(struct operation *operation, struct completion destroy);
void operation_retain(struct operation *operation);
void operation_release(struct operation *operation);

/* As progress_submit() or, with JOB_IS_DRIVEN, progress_start(). The job holds a reference until
 * its `finish` calls operation_finish(), which wakes the waiters. */
void operation_submit(struct operation *operation, struct progress *progress,
                      const struct job_type *type, void *owner, unsigned flags);
void operation_finish(struct operation *operation);

/* Both return whether it has finished. The wait fails only in a callback, which must not block. */
bool operation_test(struct operation *operation);
bool operation_wait(struct operation *operation);

#endif
