/* Exchanges of handles: the sends are posted at once, and an exchange of descriptors follows. */
#include <inttypes.h>
#include <stdlib.h>

#include <ramify_starpu.h>

#include "starpu/backend.h"
#include "starpu/exchange/collective.h"
#include "starpu/exchange/handle_transfer.h"
#include "util/log.h"
#include "util/memory.h"

struct ramify_starpu_exchange {
    struct collective collective;
    struct operation operation;
    bool started;
    atomic_bool completed; /* before the callback; the operation finishes after it */

    ramify_starpu_maker maker;
    void *maker_argument;
    ramify_starpu_callback callback;
    void *callback_argument;

    UT_array sends, messages;
};

static void destroy(void *argument)
{
    ramify_starpu_exchange *exchange = argument;

    exchange_clear(&exchange->collective.exchange);
    utarray_done(&exchange->sends);
    utarray_done(&exchange->messages);
    free(exchange);
}

ramify_status ramify_starpu_exchange_create(MPI_Comm comm, ramify_starpu_maker maker,
                                            void *argument, ramify_starpu_exchange **exchange)
{
    struct collective collective;

    if (exchange == NULL)
        return REFUSE("%s: the place for the exchange is NULL", __func__);

    ramify_status status = collective_prepare(&collective, __func__, comm);

    if (status != RAMIFY_OK)
        return status;
    *exchange = allocate(sizeof(**exchange));
    **exchange = (ramify_starpu_exchange){ .collective = collective,
                                           .maker = maker,
                                           .maker_argument = argument,
                                           .sends = VECTOR_OF(struct handle_send),
                                           .messages = VECTOR_OF(ramify_starpu_message) };
    operation_init(&(*exchange)->operation, (struct completion){ destroy, *exchange });
    return RAMIFY_OK;
}

static ramify_status check_started(const char *function, const ramify_starpu_exchange *exchange,
                                   bool wanted)
{
    if (exchange == NULL)
        return REFUSE("%s: the exchange is NULL", function);
    if (exchange->started != wanted)
        return REFUSE("%s: the exchange has %s", function, wanted ? "not started" : "started");
    return RAMIFY_OK;
}

ramify_status ramify_starpu_exchange_add(ramify_starpu_exchange *exchange, int rank,
                                         starpu_data_handle_t handle, uint64_t label, int priority)
{
    struct handle_send send = { handle, rank, priority, .descriptor.label = label };
    ramify_status status = check_started(__func__, exchange, false);

    if (status != RAMIFY_OK || rank == MPI_PROC_NULL)
        return status;

    struct exchange *core = &exchange->collective.exchange;

    if (rank < 0 || rank >= core->size)
        return EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID,
                             "%s: rank %d is out of range: the ranks are 0 to %d", __func__, rank,
                             core->size - 1);
    if (handle == NULL)
        status = EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID, "%s: the handle for rank %d is NULL",
                               __func__, rank);
    else
        send.descriptor.shape = shape_of(handle);
    send.descriptor.status = status;
    utarray_push_back(&exchange->sends, &send);
    return status;
}

static starpu_data_handle_t make_handle(ramify_starpu_exchange *exchange,
                                        const ramify_starpu_message *message,
                                        const struct shape *sent)
{
    struct exchange *core = &exchange->collective.exchange;
    starpu_data_handle_t handle =
        exchange->maker != NULL ? exchange->maker(message, exchange->maker_argument) : NULL;

    if (handle == NULL && shape_is_plain(sent))
        return shape_register(sent);
    if (handle == NULL) {
        EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID,
                      "exchange: the handle labelled %" PRIu64
                      " from rank %d has an interface that "
                      "only a maker can register",
                      message->label, message->source);
        return NULL;
    }

    struct shape made = shape_of(handle);

    if (shapes_agree(&made, sent))
        return handle;
    EXCHANGE_FAIL(core, RAMIFY_ERR_MISMATCH,
                  "exchange: the handle labelled %" PRIu64 " from rank %d has %" PRIu64
                  " bytes, but the maker's has %" PRIu64,
                  message->label, message->source, sent->size, made.size);
    return NULL;
}

static void receive_handles(ramify_starpu_exchange *exchange)
{
    const struct exchange *core = &exchange->collective.exchange;

    for (size_t i = 0; i < utarray_len(&core->deliveries); i++) {
        const struct handle_descriptor *descriptor =
            collective_delivery(&exchange->collective, i, sizeof(*descriptor));
        ramify_starpu_message message = { .source = exchange_delivery(core, i)->message.source,
                                          .label = descriptor->label,
                                          .size = descriptor->shape.size };

        message.handle = make_handle(exchange, &message, &descriptor->shape);
        handle_transfer_receive(&exchange->collective, message.source, descriptor, message.handle);
        if (message.handle != NULL)
            utarray_push_back(&exchange->messages, &message);
    }
}

static void finish(void *argument)
{
    ramify_starpu_exchange *exchange = argument;

    progress_begin_callback(backend.progress); /* the maker is one too */
    if (!backend.endpoint->closed)
        receive_handles(exchange);
    exchange->completed = true;
    if (exchange->callback != NULL)
        exchange->callback(exchange, exchange->collective.exchange.status,
                           exchange->callback_argument);
    progress_end_callback(backend.progress);
    operation_finish(&exchange->operation);
}

static void send_handles(const char *function, ramify_starpu_exchange *exchange)
{
    struct exchange *core = &exchange->collective.exchange;
    struct handle_send *all = utarray_front(&exchange->sends);
    size_t count = utarray_len(&exchange->sends);

    for (size_t i = 0; i < count; i++)
        if (all[i].handle != NULL && !handle_can_be_sent(all[i].handle))
            all[i].descriptor.status = EXCHANGE_FAIL(
                core, RAMIFY_ERR_INVALID,
                "%s: the handle labelled %" PRIu64 " for rank %d has no value, or is partitioned",
                function, all[i].descriptor.label, all[i].rank);
    handle_transfer_send(&exchange->collective, all, count);
    for (size_t i = 0; i < count; i++)
        exchange_add(core, function,
                     (struct parcel){ .rank = all[i].rank,
                                      .lost = all[i].descriptor.status != RAMIFY_OK,
                                      .data = &all[i].descriptor,
                                      .length = sizeof(struct handle_descriptor) });
}

ramify_status ramify_starpu_exchange_start(ramify_starpu_exchange *exchange,
                                           ramify_starpu_callback callback, void *argument)
{
    ramify_status status = check_started(__func__, exchange, false);

    if (status != RAMIFY_OK)
        return status;
    if (!backend_is_open())
        return REFUSE("%s: StarPU-MPI is not running", __func__);
    exchange->started = true;
    exchange->callback = callback;
    exchange->callback_argument = argument;
    send_handles(__func__, exchange);
    collective_start(&exchange->collective, &exchange->operation,
                     (struct completion){ finish, exchange },
                     callback != NULL || exchange->maker != NULL ? JOB_CALLS_BACK : 0);
    return RAMIFY_OK;
}

ramify_status ramify_starpu_exchange_test(ramify_starpu_exchange *exchange)
{
    ramify_status status = check_started(__func__, exchange, true);

    if (status != RAMIFY_OK)
        return status;
    if (!operation_test(&exchange->operation))
        return RAMIFY_PENDING;
    return exchange->collective.exchange.status;
}

ramify_status ramify_starpu_exchange_wait(ramify_starpu_exchange *exchange)
{
    ramify_status status = check_started(__func__, exchange, true);

    if (status != RAMIFY_OK)
        return status;
    if (!operation_wait(&exchange->operation))
        return REFUSE("%s: a callback cannot wait for an exchange", __func__);
    return exchange->collective.exchange.status;
}

size_t ramify_starpu_exchange_count(const ramify_starpu_exchange *exchange)
{
    return exchange != NULL && exchange->completed ? utarray_len(&exchange->messages) : 0;
}

const ramify_starpu_message *ramify_starpu_exchange_message(const ramify_starpu_exchange *exchange,
                                                            size_t position)
{
    if (position >= ramify_starpu_exchange_count(exchange))
        return NULL;
    return utarray_eltptr(&exchange->messages, position);
}

void ramify_starpu_exchange_free(ramify_starpu_exchange *exchange)
{
    if (exchange != NULL)
        operation_release(&exchange->operation);
}
