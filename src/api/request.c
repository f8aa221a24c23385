#include "api/request.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/memory.h"

ramify_status request_check(const char *function, const ramify_context *context, const void *bytes,
                            size_t length)
{
    if (context == NULL)
        return REFUSE("%s: the context is NULL", function);
    if (context->endpoint.closed)
        return REFUSE("%s: the context, or MPI, has been finalized", function);
    if (bytes == NULL && length > 0)
        return REFUSE("%s: the buffer of %zu bytes is NULL", function, length);
    return RAMIFY_OK;
}

ramify_status request_check_rank(const char *function, const ramify_context *context, int rank,
                                 uint64_t tag)
{
    if (rank < 0 || rank >= context->endpoint.size)
        return REFUSE("%s: rank %d (tag %" PRIu64 ") is out of range: the ranks are 0 to %d",
                      function, rank, tag, context->endpoint.size - 1);
    return RAMIFY_OK;
}

ramify_request *request_create(ramify_context *context, size_t recipients, ramify_callback callback,
                               void *argument)
{
    ramify_request *request =
        allocate(sizeof(*request) + recipients * sizeof(struct engine_recipient));

    *request = (ramify_request){
        .references = 1, .context = context, .callback = callback, .argument = argument
    };
    latch_init(&request->finished);
    return request;
}

void request_submit(ramify_request *request, const struct job_type *type, ramify_request **caller)
{
    unsigned flags = request->callback != NULL ? JOB_CALLS_BACK : 0;

    if (caller != NULL) {
        flags |= JOB_IS_AWAITED;
        request->references++;
        *caller = request;
    }
    log_clear_subject();
    progress_submit(request->context->endpoint.progress, &request->job, type, request, flags);
}

void request_finish(void *owner)
{
    ramify_request *request = owner;

    if (request->callback != NULL)
        request->callback(request->status, request->length, request->argument);
    latch_open(&request->finished);
    ramify_request_free(request);
}

ramify_status ramify_test(ramify_request *request, size_t *length)
{
    if (request == NULL)
        return REFUSE("ramify_test: the request is NULL");
    if (!progress_test(request->job.progress, &request->finished))
        return RAMIFY_PENDING;
    if (length != NULL)
        *length = request->length;
    return request->status;
}

ramify_status ramify_wait(ramify_request *request, size_t *length)
{
    if (request == NULL)
        return REFUSE("ramify_wait: the request is NULL");
    if (progress_is_current(request->job.progress) && !latch_is_open(&request->finished))
        return REFUSE("ramify_wait: a callback cannot wait for an incomplete request");
    progress_wait(request->job.progress, &request->finished);
    return ramify_test(request, length);
}

void ramify_request_free(ramify_request *request)
{
    if (request == NULL || --request->references > 0)
        return;
    latch_destroy(&request->finished);
    free(request);
}
