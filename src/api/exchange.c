#include "api/exchange.h"

#include <stdlib.h>

#include "api/request.h"
#include "api/typed.h"
#include "util/memory.h"

/* With this, an exchange is a block that C libraries keep at hand. */
enum {
    FIRST_ROOM = 1024 - sizeof(ramify_exchange)
};

ramify_status exchange_check_unstarted(const char *function, const ramify_exchange *exchange)
{
    if (exchange == NULL)
        return REFUSE("%s: the exchange is NULL", function);
    return exchange->started ? REFUSE("%s: the exchange has started", function) : RAMIFY_OK;
}

static ramify_status check_completed(const char *function, const ramify_exchange *exchange)
{
    if (exchange == NULL)
        return REFUSE("%s: the exchange is NULL", function);
    return exchange->completed ? RAMIFY_OK : REFUSE("%s: the exchange has not completed", function);
}

ramify_status exchange_create(const char *function, ramify_context *context, ramify_senders senders,
                              ramify_exchange **exchange)
{
    ramify_status status = request_check(function, context, NULL, 0);

    if (status != RAMIFY_OK)
        return status;
    if (exchange == NULL)
        return REFUSE("%s: the place for the exchange is NULL", function);
    if ((unsigned)senders > RAMIFY_SENDERS_KNOWN)
        return REFUSE("%s: there is no kind of senders %d", function, (int)senders);
    *exchange = allocate(sizeof(**exchange) + FIRST_ROOM);
    **exchange =
        (ramify_exchange){ .core = exchange_empty(context->endpoint.rank, context->endpoint.size,
                                                  senders == RAMIFY_SENDERS_KNOWN),
                           .context = context,
                           .has_device = context->has_device,
                           .references = 1 };
    (*exchange)->core.arena = arena_over((*exchange)->first_room, FIRST_ROOM);
    return RAMIFY_OK;
}

ramify_status ramify_exchange_create(ramify_context *context, ramify_senders senders,
                                     ramify_exchange **exchange)
{
    return exchange_create(__func__, context, senders, exchange);
}

static ramify_status check_device(const char *function, ramify_exchange *exchange)
{
    if (exchange->has_device)
        return RAMIFY_OK;
    return EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                         "%s: ramify_enable_device() must come before the exchange is created",
                         function);
}

ramify_status exchange_add_made(const char *function, ramify_exchange *exchange,
                                struct parcel parcel, ramify_status status)
{
    parcel.lost = exchange_note_error(&exchange->core, status) != RAMIFY_OK;
    return exchange_add(&exchange->core, function, parcel) == RAMIFY_OK ? status
                                                                        : RAMIFY_ERR_INVALID;
}

static ramify_status add(const char *function, ramify_exchange *exchange, int rank,
                         const void *data, size_t length, bool is_on_device)
{
    struct parcel parcel = {
        .rank = rank, .is_on_device = is_on_device, .data = data, .length = length, .count = length
    };
    ramify_status status = exchange_check_unstarted(function, exchange);

    if (status != RAMIFY_OK || rank == MPI_PROC_NULL)
        return status;
    if (data == NULL && length > 0)
        status = EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                               "%s: the buffer of %zu bytes for rank %d is NULL", function, length,
                               rank);
    else if (is_on_device)
        status = check_device(function, exchange);
    return exchange_add_made(function, exchange, parcel, status);
}

ramify_status exchange_add_buffer(const char *function, ramify_exchange *exchange, int rank,
                                  const void *data, size_t length)
{
    return add(function, exchange, rank, data, length, false);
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

ramify_status ramify_exchange_add_typed(ramify_exchange *exchange, int rank, const void *data,
                                        size_t count, MPI_Datatype type)
{
    ramify_status status = exchange_check_unstarted(__func__, exchange);
    struct typed typed = { 0 };

    if (status != RAMIFY_OK || rank == MPI_PROC_NULL)
        return status;
    status = request_check(__func__, exchange->context, NULL, 0);
    if (status == RAMIFY_OK)
        status = typed_open(__func__, exchange->context,
                            (struct typed_buffer){ (void *)data, count, type }, TYPED_SEND_BYTES,
                            &typed);
    return exchange_add_made(__func__, exchange,
                             (struct parcel){ rank, .data = typed.data, .length = typed.length,
                                              .count = typed.length, .owned = typed.owned },
                             status);
}

ramify_status ramify_exchange_expect(ramify_exchange *exchange, int rank, size_t count)
{
    ramify_status status = exchange_check_unstarted(__func__, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (!exchange->core.knows_senders)
        return EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                             "%s: the exchange was created with unknown senders", __func__);
    return rank == MPI_PROC_NULL ? RAMIFY_OK
                                 : exchange_expect(&exchange->core, __func__, rank, count);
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

    if (status == RAMIFY_OK) {
        exchange->core.has_priority = true;
        exchange->core.priority = priority;
    }
    return status;
}

ramify_status ramify_exchange_set_responder(ramify_exchange *exchange, ramify_responder responder,
                                            void *argument)
{
    ramify_status status = exchange_check_unstarted(__func__, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (exchange->core.knows_senders)
        return EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID,
                             "%s: the exchange was created with known senders", __func__);
    exchange->responder = responder;
    exchange->responder_argument = argument;
    return RAMIFY_OK;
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

ramify_status exchange_select(const char *function, const ramify_exchange *exchange, int source,
                              struct selection *selection)
{
    ramify_status status = check_completed(function, exchange);

    if (status != RAMIFY_OK)
        return status;

    const struct exchange *core = &exchange->core;
    bool all = source == RAMIFY_EVERY_RANK;

    if (!all && source != MPI_PROC_NULL && (source < 0 || source >= core->size))
        return REFUSE("%s: rank %d is out of range: the ranks are 0 to %d", function, source,
                      core->size - 1);

    size_t first = first_from(core, source), end = first_from(core, all ? core->size : source + 1);

    *selection = (struct selection){ .first = first < end ? exchange_delivery(core, first) : NULL,
                                     .messages = end - first };
    for (size_t i = first; i < end; i++) {
        selection->count += exchange_delivery(core, i)->message.count;
        selection->length += exchange_delivery(core, i)->message.length;
    }
    return RAMIFY_OK;
}

ramify_status ramify_exchange_totals(const ramify_exchange *exchange, int source, size_t *count,
                                     size_t *length)
{
    struct selection selection;
    ramify_status status = exchange_select(__func__, exchange, source, &selection);

    if (status == RAMIFY_OK && count != NULL)
        *count = selection.count;
    if (status == RAMIFY_OK && length != NULL)
        *length = selection.length;
    return status;
}

void ramify_exchange_free(ramify_exchange *exchange)
{
    if (exchange == NULL || --exchange->references > 0)
        return;
    exchange_clear(&exchange->core);
    free(exchange);
}
