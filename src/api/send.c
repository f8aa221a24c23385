/* Sends and multicasts: of bytes, of MPI datatypes, and from a device. */
#include <stdlib.h>

#include "api/request.h"
#include "group/group.h"
#include "util/memory.h"

static void start_send(void *owner)
{
    ramify_request *request = owner;

    request->message.interest = request_interest(request);
    request->message.done = job_completion(&request->operation.job);
    engine_send(request->context->endpoint.engine, &request->message);
}

static void report_send(const void *owner, double age, struct report *report)
{
    const ramify_request *request = owner;

    for (uint32_t i = 0; i < request->message.recipient_count; i++)
        report_add(report,
                   &(struct report_line){ REPORT_SEND, request->recipients[i].rank,
                                          request->recipients[i].tag, request->length, age, NULL });
}

static ramify_status check_recipients(const char *function, const ramify_context *context,
                                      const ramify_recipient *recipients, size_t count)
{
    ramify_status status = RAMIFY_OK;

    if (count > ENGINE_MAX_RECIPIENTS)
        return REFUSE("%s: %zu recipients are over the limit of %d", function, count,
                      ENGINE_MAX_RECIPIENTS);
    if (recipients == NULL && count > 0)
        return REFUSE("%s: the list of %zu recipients is NULL", function, count);
    for (size_t i = 0; i < count && status == RAMIFY_OK; i++)
        status = request_check_rank(function, context, recipients[i].rank, recipients[i].tag);
    return status;
}

static void submit_send(ramify_context *context, const struct typed *payload,
                        const ramify_recipient *recipients, size_t count, ramify_callback callback,
                        void *argument, ramify_request **caller)
{
    static const struct job_type type = { .start = start_send,
                                          .finish = request_finish,
                                          .report = report_send };
    uint32_t kept = 0;

    if (count > 0)
        log_set_subject(recipients->rank, recipients->tag);

    ramify_request *request = request_create(context, count, callback, argument);

    for (size_t i = 0; i < count; i++)
        if (recipients[i].rank != MPI_PROC_NULL)
            request->recipients[kept++] =
                (struct engine_recipient){ recipients[i].rank, recipients[i].priority,
                                           recipients[i].tag };
    request->length = payload->length;
    request->typed = *payload;
    request->message = (struct engine_message){
        .data = payload->data,
        .datatype = payload->datatype,
        .length = payload->length,
        .recipients = request->recipients,
        .recipient_count = kept,
        .wish = { context->tree, context->endpoint.options.chunk_size },
    };
    request_submit(request, &type, caller);
}

static ramify_status post_send(const char *function, ramify_context *context, const void *data,
                               const struct datatype *datatype, size_t length,
                               const ramify_recipient *recipients, size_t count,
                               ramify_callback callback, void *argument, ramify_request **caller)
{
    ramify_status status = request_check(function, context, data, length);

    if (status == RAMIFY_OK)
        status = request_check_memory(function, context, datatype);
    if (status == RAMIFY_OK)
        status = check_recipients(function, context, recipients, count);
    if (status != RAMIFY_OK)
        return status;
    if (length > ENGINE_MAX_LENGTH)
        return REFUSE("%s: %zu bytes are over the limit of 256 TiB", function, length);
    submit_send(context, &(struct typed){ (void *)data, datatype, .length = length }, recipients,
                count, callback, argument, caller);
    return RAMIFY_OK;
}

static ramify_status post_to_group(const char *function, ramify_context *context, const void *data,
                                   const struct datatype *datatype, size_t length,
                                   const ramify_group *group, uint64_t tag, int priority,
                                   ramify_callback callback, void *argument,
                                   ramify_request **request)
{
    if (context == NULL || group == NULL)
        return REFUSE("%s: the %s is NULL", function, context == NULL ? "context" : "group");
    if (group->topology != context->topology)
        return REFUSE("%s: the group is of another context", function);

    ramify_recipient *recipients = allocate((size_t)group->size * sizeof(*recipients));
    size_t count = 0;

    for (int rank = 0; rank < group->size; rank++)
        if (group->members[rank] != context->endpoint.rank)
            recipients[count++] = (ramify_recipient){ group->members[rank], priority, tag };

    ramify_status status = post_send(function, context, data, datatype, length, recipients, count,
                                     callback, argument, request);

    free(recipients);
    return status;
}

ramify_status ramify_multicast(ramify_context *context, const void *data, size_t length,
                               const ramify_recipient *recipients, size_t count,
                               ramify_callback callback, void *argument, ramify_request **request)
{
    return post_send(__func__, context, data, NULL, length, recipients, count, callback, argument,
                     request);
}

ramify_status ramify_send(ramify_context *context, const void *data, size_t length, int rank,
                          uint64_t tag, int priority, ramify_callback callback, void *argument,
                          ramify_request **request)
{
    ramify_recipient recipient = { .rank = rank, .priority = priority, .tag = tag };

    return post_send(__func__, context, data, NULL, length, &recipient, 1, callback, argument,
                     request);
}

ramify_status ramify_multicast_group(ramify_context *context, const void *data, size_t length,
                                     const ramify_group *group, uint64_t tag, int priority,
                                     ramify_callback callback, void *argument,
                                     ramify_request **request)
{
    return post_to_group(__func__, context, data, NULL, length, group, tag, priority, callback,
                         argument, request);
}

ramify_status ramify_multicast_typed(ramify_context *context, const void *data, size_t count,
                                     MPI_Datatype type, const ramify_recipient *recipients,
                                     size_t recipient_count, ramify_callback callback,
                                     void *argument, ramify_request **request)
{
    ramify_status status = request_check(__func__, context, NULL, 0);
    struct typed payload;

    if (status == RAMIFY_OK)
        status = check_recipients(__func__, context, recipients, recipient_count);
    if (status == RAMIFY_OK)
        status = typed_open(__func__, context, (struct typed_buffer){ (void *)data, count, type },
                            TYPED_SEND, &payload);
    if (status == RAMIFY_OK)
        submit_send(context, &payload, recipients, recipient_count, callback, argument, request);
    return status;
}

ramify_status ramify_multicast_device(ramify_context *context, const void *data, size_t length,
                                      const ramify_recipient *recipients, size_t count,
                                      ramify_callback callback, void *argument,
                                      ramify_request **request)
{
    return post_send(__func__, context, data, &datatype_on_device, length, recipients, count,
                     callback, argument, request);
}

ramify_status ramify_send_device(ramify_context *context, const void *data, size_t length, int rank,
                                 uint64_t tag, int priority, ramify_callback callback,
                                 void *argument, ramify_request **request)
{
    ramify_recipient recipient = { .rank = rank, .priority = priority, .tag = tag };

    return post_send(__func__, context, data, &datatype_on_device, length, &recipient, 1, callback,
                     argument, request);
}

ramify_status ramify_multicast_group_device(ramify_context *context, const void *data,
                                            size_t length, const ramify_group *group, uint64_t tag,
                                            int priority, ramify_callback callback, void *argument,
                                            ramify_request **request)
{
    return post_to_group(__func__, context, data, &datatype_on_device, length, group, tag, priority,
                         callback, argument, request);
}
