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

ramify_status request_check_memory(const char *function, const ramify_context *context,
                                   const struct datatype *datatype)
{
    if (datatype_is_on_device(datatype) && !context->has_device)
        return REFUSE("%s: ramify_enable_device() must come first", function);
    return RAMIFY_OK;
}

ramify_status request_check_rank(const char *function, const ramify_context *context, int rank,
                                 uint64_t tag)
{
    if (rank != MPI_PROC_NULL && (rank < 0 || rank >= context->endpoint.size))
        return REFUSE("%s: rank %d (tag %" PRIu64 ") is out of range: the ranks are 0 to %d",
                      function, rank, tag, context->endpoint.size - 1);
    return RAMIFY_OK;
}

ramify_request *request_create(ramify_context *context, size_t recipients, ramify_callback callback,
                               void *argument)
{
    ramify_request *request =
        allocate(sizeof(*request) + recipients * sizeof(struct engine_recipient));

    *request = (ramify_request){ .context = context, .callback = callback, .argument = argument };
    operation_init(&request->operation, (struct completion){ free, request });
    return request;
}

/* Such a request may start an exchange while the context is being finalized. */
static bool holds_exchanger(const ramify_request *request)
{
    return request->callback != NULL || request->is_exchange;
}

void request_submit_for(ramify_request *request, const struct job_type *type, void *owner,
                        ramify_request **caller)
{
    unsigned flags = request->callback != NULL ? JOB_CALLS_BACK : 0;

    if (caller != NULL) {
        flags |= JOB_IS_AWAITED;
        flags |= request->is_exchange && request->callback == NULL ? JOB_IS_DRIVEN : 0;
        *caller = request;
    }
    if (holds_exchanger(request))
        exchanger_hold(request->context->endpoint.exchanger);
    log_clear_subject();
    operation_submit(&request->operation, request->context->endpoint.progress, type, owner, flags);
    if (caller == NULL)
        operation_release(&request->operation);
}

void request_submit(ramify_request *request, const struct job_type *type, ramify_request **caller)
{
    request_submit_for(request, type, request, caller);
}

static enum interest_level ask(const void *owner)
{
    ramify_request *request = (ramify_request *)owner;

    if (latch_is_awaited(&request->operation.finished))
        return INTEREST_CERTAIN;
    return request->callback != NULL ? INTEREST_POSSIBLE : INTEREST_NONE;
}

struct interest request_interest(const ramify_request *request)
{
    return (struct interest){ ask, request };
}

void request_finish(void *owner)
{
    ramify_request *request = owner;

    if (request->typed.owned != NULL)
        typed_close(request->context, &request->typed,
                    request->status == RAMIFY_OK ? request->length : 0);
    if (request->callback != NULL) {
        progress_begin_callback(request->operation.job.progress);
        request->callback(request->status, request->length, request->argument);
        progress_end_callback(request->operation.job.progress);
    }
    if (holds_exchanger(request) && !request->context->endpoint.closed)
        exchanger_let_go(request->context->endpoint.exchanger);
    operation_finish(&request->operation);
}

ramify_status ramify_test(ramify_request *request, size_t *length)
{
    if (request == NULL)
        return REFUSE("ramify_test: the request is NULL");
    if (!operation_test(&request->operation))
        return RAMIFY_PENDING;
    if (length != NULL)
        *length = request->length;
    return request->status;
}

ramify_status ramify_wait(ramify_request *request, size_t *length)
{
    if (request == NULL)
        return REFUSE("ramify_wait: the request is NULL");
    if (!operation_wait(&request->operation))
        return REFUSE("ramify_wait: a callback cannot wait for an incomplete request");
    return ramify_test(request, length);
}

void ramify_request_free(ramify_request *request)
{
    if (request != NULL)
        operation_release(&request->operation);
}
