#include "progress/operation.h"

void operation_init(struct operation *operation, struct completion destroy)
{
    *operation = (struct operation){ .references = 1, .destroy = destroy };
    latch_init(&operation->finished);
}

void operation_retain(struct operation *operation)
{
    operation->references++;
}

void operation_release(struct operation *operation)
{
    if (--operation->references > 0)
        return;
    latch_destroy(&operation->finished);
    completion_run(operation->destroy);
}

void operation_submit(struct operation *operation, struct progress *progress,
                      const struct job_type *type, void *owner, unsigned flags)
{
    operation_retain(operation);
    operation->is_driven = (flags & JOB_IS_DRIVEN) != 0;
    (operation->is_driven ? progress_start : progress_submit)(
        progress, &operation->job, type, owner, flags & ~(unsigned)JOB_IS_DRIVEN);
}

void operation_finish(struct operation *operation)
{
    latch_open(&operation->finished);
    operation_release(operation);
}

bool operation_test(struct operation *operation)
{
    return progress_test(operation->job.progress, &operation->finished, operation->is_driven);
}

bool operation_wait(struct operation *operation)
{
    if (progress_is_current(operation->job.progress))
        return latch_is_open(&operation->finished);
    (operation->is_driven ? progress_drive : progress_wait)(operation->job.progress,
                                                            &operation->finished);
    return true;
}
