#include "api/exchange.h"

#include <stdlib.h>

#include "api/request.h"
#include "util/memory.h"

ramify_status exchange_check_unstarted(const char *function, const ramify_exchange *exchange)
{
    if (exchange == NULL)
        return REFUSE("%s: the exchange is NULL", function);
    return exchange->started ? REFUSE("%s: the exchange has started", function) : RAMIFY_OK;
}

ramify_status exchange_check_completed(const char *function, const ramify_exchange *exchange)
{
    if (exchange == NULL)
        return REFUSE("%s: the exchange is NULL", function);
    return exchange->completed ? RAMIFY_OK : REFUSE("%s: the exchange has not completed", function);
}

ramify_status ramify_exchange_create(ramify_context *context, ramify_senders senders,
                                     ramify_exchange **exchange)
{
    ramify_status status = request_check(__func__, context, NULL, 0);

    if (status != RAMIFY_OK)
        return status;
    if (exchange == NULL)
        return REFUSE("%s: the place for the exchange is NULL", __func__);
    if ((unsigned)senders > RAMIFY_SENDERS_KNOWN)
        return REFUSE("%s: there is no kind of senders %d", __func__, (int)senders);
    *exchange = allocate(sizeof(**exchange));
    **exchange =
        (ramify_exchange){ .core = exchange_empty(context->endpoint.rank, context->endpoint.size,
                                                  senders == RAMIFY_SENDERS_KNOWN),
                           .context = context,
                           .has_device = context->has_device,
                           .references = 1 };
    return RAMIFY_OK;
}

static ramify_status check_device(const char *function, ramify_exchange *exchange)
{
    if (exchange->has_device)
        return RAMIFY_OK;
    return EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                         "%s: ramify_enable_device() must come before the exchange is created",
                         function);
}

static ramify_status add(const char *function, ramify_exchange *exchange, int rank,
                         const void *data, size_t length, bool is_on_device)
{
    struct parcel parcel = {
        .rank = rank, .is_on_device = is_on_device, .data = data, .length = length, .count = length
    };
    ramify_status status = exchange_check_unstarted(function, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (data == NULL && length > 0)
        status = EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                               "%s: the buffer of %zu bytes for rank %d is NULL", function, length,
                               rank);
    else if (is_on_device)
        status = check_device(function, exchange);
    parcel.lost = status != RAMIFY_OK;
    return exchange_add(&exchange->core, function, parcel) == RAMIFY_OK ? status
                                                                        : RAMIFY_ERR_INVALID;
}

ramify_status ramify_exchange_add(ramify_exchange *exchange, int rank, const void *data,
                                  size_t length)
{
    return add(__func__, exchange, rank, data, length, false);
}

ramify_status ramify_exchange_add_device(ramify_exchange *exchange, int rank, const void *data,
                                         size_t length)
{
    return add(__func__, exchange, rank, data, length, true);
}

ramify_status ramify_exchange_expect(ramify_exchange *exchange, int rank, size_t count)
{
    ramify_status status = exchange_check_unstarted(__func__, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (!exchange->core.knows_senders)
        return EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                             "%s: the exchange was created with unknown senders", __func__);
    return exchange_expect(&exchange->core, __func__, rank, count);
}

static ramify_status set_allocator(const char *function, ramify_exchange *exchange,
                                   ramify_allocator allocator, void *argument, bool is_on_device)
{
    ramify_status status = exchange_check_unstarted(function, exchange);

    if (status == RAMIFY_OK && is_on_device)
        status = check_device(function, exchange);
    if (status == RAMIFY_OK) {
        exchange->core.allocator = allocator;
        exchange->core.allocator_argument = argument;
        exchange->core.allocates_on_device = is_on_device && allocator != NULL;
    }
    return status;
}

ramify_status ramify_exchange_set_allocator(ramify_exchange *exchange, ramify_allocator allocator,
                                            void *argument)
{
    return set_allocator(__func__, exchange, allocator, argument, false);
}

ramify_status ramify_exchange_set_device_allocator(ramify_exchange *exchange,
                                                   ramify_allocator allocator, void *argument)
{
    return set_allocator(__func__, exchange, allocator, argument, true);
}

ramify_status ramify_exchange_set_priority(ramify_exchange *exchange, int priority)
{
    ramify_status status = exchange_check_unstarted(__func__, exchange);

    if (status == RAMIFY_OK)
        exchange->core.priority = priority;
    return status;
}

static void start(void *owner)
{
    ramify_request *request = owner;
    ramify_context *context = request->context;

    request->exchange->core.interest = request_interest(request);
    context->space.wish = request->message.wish;
    exchanger_start(context->endpoint.exchanger, &context->space, &request->exchange->core,
                    job_completion(&request->operation.job));
}

static void finish(void *owner)
{
    ramify_request *request = owner;
    ramify_exchange *exchange = request->exchange;

    exchange->completed = true;
    request->status = exchange->core.status;
    ramify_exchange_totals(exchange, RAMIFY_EVERY_RANK, NULL, &request->length);
    request_finish(request);
    ramify_exchange_free(exchange);
}

static void abandon(void *owner)
{
    exchanger_abandon(&((ramify_request *)owner)->exchange->core);
}

static ramify_status submit(const char *function, ramify_exchange *exchange,
                            ramify_callback callback, void *argument, ramify_request **caller)
{
    static const struct job_type type = { start, finish, abandon, exchanger_report };
    ramify_status status = exchange_check_unstarted(function, exchange);

    if (status == RAMIFY_OK)
        status = request_check(function, exchange->context, NULL, 0);
    if (status != RAMIFY_OK)
        return status;

    ramify_context *context = exchange->context;
    ramify_request *request = request_create(context, 0, callback, argument);

    exchange->started = true;
    exchange->references++;
    request->exchange = exchange;
    request->message.wish = (struct plan){ context->tree, context->endpoint.options.chunk_size };
    request_submit(request, &type, caller);
    return RAMIFY_OK;
}

ramify_status ramify_exchange_start(ramify_exchange *exchange, ramify_callback callback,
                                    void *argument, ramify_request **request)
{
    return submit(__func__, exchange, callback, argument, request);
}

ramify_status ramify_exchange_run(ramify_exchange *exchange)
{
    ramify_request *request;
    ramify_status status = exchange_check_unstarted(__func__, exchange);

    if (status == RAMIFY_OK && progress_is_current(exchange->context->endpoint.progress))
        status = REFUSE("%s: a callback cannot wait for an exchange", __func__);
    if (status == RAMIFY_OK)
        status = submit(__func__, exchange, NULL, NULL, &request);
    if (status != RAMIFY_OK)
        return status;
    status = ramify_wait(request, NULL);
    ramify_request_free(request);
    return status;
}

size_t ramify_exchange_count(const ramify_exchange *exchange)
{
    return exchange != NULL && exchange->completed ? utarray_len(&exchange->core.deliveries) : 0;
}

const ramify_message *ramify_exchange_message(const ramify_exchange *exchange, size_t position)
{
    if (position >= ramify_exchange_count(exchange))
        return NULL;
    return &exchange_delivery(&exchange->core, position)->message;
}

static size_t first_from(const struct exchange *core, int source)
{
    size_t low = 0, high = utarray_len(&core->deliveries);

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (exchange_delivery(core, middle)->message.source < source)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ramify_status ramify_exchange_totals(const ramify_exchange *exchange, int source, size_t *count,
                                     size_t *length)
{
    ramify_status status = exchange_check_completed(__func__, exchange);
    size_t records = 0, bytes = 0;

    if (status != RAMIFY_OK)
        return status;

    const struct exchange *core = &exchange->core;
    bool all = source == RAMIFY_EVERY_RANK;

    if (!all && (source < 0 || source >= core->size))
        return REFUSE("%s: rank %d is out of range: the ranks are 0 to %d", __func__, source,
                      core->size - 1);
    for (size_t i = first_from(core, source), end = first_from(core, all ? core->size : source + 1);
         i < end; i++) {
        records += exchange_delivery(core, i)->message.count;
        bytes += exchange_delivery(core, i)->message.length;
    }
    if (count != NULL)
        *count = records;
    if (length != NULL)
        *length = bytes;
    return RAMIFY_OK;
}

void ramify_exchange_free(ramify_exchange *exchange)
{
    if (exchange == NULL || --exchange->references > 0)
        return;
    exchange_clear(&exchange->core);
    free(exchange);
}
