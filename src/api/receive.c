/* Receives of every kind of buffer, and ramify_cancel(). */
#include <inttypes.h>
#include <stdlib.h>

#include "api/request.h"
#include "util/memory.h"

static void *place(struct engine_receive *receive, uint64_t length)
{
    ramify_request *request = CONTAINER_OF(receive, ramify_request, receive);

    request->length = length;
    if (length <= request->typed.length)
        return request->typed.data;
    log_error("size mismatch: rank %d sent %" PRIu64 " bytes with tag %" PRIu64
              ", but the receive holds %zu bytes",
              receive->origin, length, receive->tag, request->typed.length);
    request->status = RAMIFY_ERR_TRUNCATED;
    return NULL;
}

static void start_receive(void *owner)
{
    ramify_request *request = owner;

    request->receive.interest = request_interest(request);
    request->receive.done = job_completion(&request->operation.job);
    if (request->receive.origin == MPI_PROC_NULL)
        completion_run(request->receive.done);
    else
        engine_receive(request->context->endpoint.engine, &request->receive);
}

static void withdraw(void *owner)
{
    ramify_request *request = owner;
    struct endpoint *endpoint = &request->context->endpoint;

    if (engine_cancel(endpoint->engine, &request->receive)) {
        request->status = RAMIFY_CANCELLED;
        completion_run(request->receive.done);
    }
}

static void report_receive(const void *owner, double age, struct report *report)
{
    const ramify_request *request = owner;

    report_add(report,
               &(struct report_line){ REPORT_RECEIVE, request->receive.origin, request->receive.tag,
                                      request->typed.length, age, NULL });
}

static void submit_receive(ramify_context *context, const struct typed *room, int origin,
                           uint64_t tag, ramify_callback callback, void *argument,
                           ramify_request **request)
{
    static const struct job_type type = { start_receive, request_finish, withdraw, report_receive };

    log_set_subject(origin, tag);

    ramify_request *created = request_create(context, 0, callback, argument);

    created->is_receive = true;
    created->typed = *room;
    created->receive = (struct engine_receive){
        .origin = origin, .tag = tag, .place = place, .datatype = room->datatype
    };
    request_submit(created, &type, request);
}

static ramify_status post_receive(const char *function, ramify_context *context, void *buffer,
                                  const struct datatype *datatype, size_t capacity, int origin,
                                  uint64_t tag, ramify_callback callback, void *argument,
                                  ramify_request **request)
{
    ramify_status status = request_check(function, context, buffer, capacity);

    if (status == RAMIFY_OK)
        status = request_check_memory(function, context, datatype);
    if (status == RAMIFY_OK)
        status = request_check_rank(function, context, origin, tag);
    if (status == RAMIFY_OK)
        submit_receive(context, &(struct typed){ buffer, datatype, .length = capacity }, origin,
                       tag, callback, argument, request);
    return status;
}

ramify_status ramify_receive(ramify_context *context, void *buffer, size_t capacity, int origin,
                             uint64_t tag, ramify_callback callback, void *argument,
                             ramify_request **request)
{
    return post_receive(__func__, context, buffer, NULL, capacity, origin, tag, callback, argument,
                        request);
}

ramify_status ramify_receive_device(ramify_context *context, void *buffer, size_t capacity,
                                    int origin, uint64_t tag, ramify_callback callback,
                                    void *argument, ramify_request **request)
{
    return post_receive(__func__, context, buffer, &datatype_on_device, capacity, origin, tag,
                        callback, argument, request);
}

ramify_status ramify_receive_typed(ramify_context *context, void *buffer, size_t count,
                                   MPI_Datatype type, int origin, uint64_t tag,
                                   ramify_callback callback, void *argument,
                                   ramify_request **request)
{
    ramify_status status = request_check(__func__, context, NULL, 0);
    struct typed room;

    if (status == RAMIFY_OK)
        status = request_check_rank(__func__, context, origin, tag);
    if (status == RAMIFY_OK)
        status = typed_open(__func__, context, (struct typed_buffer){ buffer, count, type },
                            TYPED_RECEIVE, &room);
    if (status == RAMIFY_OK)
        submit_receive(context, &room, origin, tag, callback, argument, request);
    return status;
}

struct cancellation {
    struct job job;
    ramify_request *request;
};

static void start_cancellation(void *owner)
{
    struct cancellation *cancellation = owner;

    withdraw(cancellation->request);
    ramify_request_free(cancellation->request);
    free(cancellation);
}

ramify_status ramify_cancel(ramify_request *request)
{
    static const struct job_type type = { .start = start_cancellation };

    if (request == NULL)
        return REFUSE("ramify_cancel: the request is NULL");
    if (!request->is_receive)
        return REFUSE("ramify_cancel: only receives can be cancelled");
    if (latch_is_open(&request->operation.finished))
        return RAMIFY_OK;

    struct cancellation *cancellation = allocate(sizeof(*cancellation));

    cancellation->request = request;
    operation_retain(&request->operation);
    progress_submit(request->operation.job.progress, &cancellation->job, &type, cancellation, 0);
    return RAMIFY_OK;
}
