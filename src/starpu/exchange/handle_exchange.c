/* Exchanges of handles: the sends are posted at once, and an exchange of waybills follows. */
#include <inttypes.h>

#include <ramify_starpu.h>

#include "starpu/backend.h"
#include "starpu/exchange/courier.h"
#include "starpu/exchange/turn.h"
#include "util/array.h"
#include "util/log.h"

struct ramify_starpu_exchange {
    struct turn turn;
    atomic_uint references;
    bool started;
    atomic_bool completed; /* before the callback; the latch opens after it */
    struct latch finished;

    ramify_starpu_maker maker;
    void *maker_argument;
    ramify_starpu_callback callback;
    void *callback_argument;

    struct shipment *shipments;
    ramify_starpu_message *messages;
    size_t shipment_count, message_count;
};

ramify_status ramify_starpu_exchange_create(MPI_Comm comm, ramify_starpu_maker maker,
                                            void *argument, ramify_starpu_exchange **exchange)
{
    struct turn turn;

    if (exchange == NULL)
        return REFUSE("%s: the place for the exchange is NULL", __func__);

    ramify_status status = turn_prepare(&turn, __func__, comm);

    if (status != RAMIFY_OK)
        return status;
    *exchange = allocate(sizeof(**exchange));
    **exchange = (ramify_starpu_exchange){
        .turn = turn, .references = 1, .maker = maker, .maker_argument = argument
    };
    latch_init(&(*exchange)->finished);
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
    struct shipment shipment = { handle, rank, priority, .waybill.label = label };
    ramify_status status = check_started(__func__, exchange, false);

    if (status != RAMIFY_OK)
        return status;

    struct exchange *core = &exchange->turn.exchange;

    if (rank < 0 || rank >= core->size)
        return EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID,
                             "%s: rank %d is out of range: the ranks are 0 to %d", __func__, rank,
                             core->size - 1);
    if (handle == NULL)
        status = EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID, "%s: the handle for rank %d is NULL",
                               __func__, rank);
    else
        shipment.waybill.shape = shape_of(handle);
    shipment.waybill.status = status;
    APPEND(exchange->shipments, exchange->shipment_count, shipment);
    return status;
}

static starpu_data_handle_t make_handle(ramify_starpu_exchange *exchange,
                                        const ramify_starpu_message *message,
                                        const struct shape *sent)
{
    struct exchange *core = &exchange->turn.exchange;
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
    const struct exchange *core = &exchange->turn.exchange;

    for (size_t i = 0; i < core->delivery_count; i++) {
        const struct waybill *waybill = turn_delivery(&exchange->turn, i, sizeof(*waybill));
        ramify_starpu_message message = { .source = core->deliveries[i].message.source,
                                          .label = waybill->label,
                                          .size = waybill->shape.size };

        message.handle = make_handle(exchange, &message, &waybill->shape);
        courier_receive(&exchange->turn, message.source, waybill, message.handle);
        if (message.handle != NULL)
            APPEND(exchange->messages, exchange->message_count, message);
    }
}

static void finish(void *argument)
{
    ramify_starpu_exchange *exchange = argument;

    if (!backend.closed)
        receive_handles(exchange);
    exchange->completed = true;
    if (exchange->callback != NULL)
        exchange->callback(exchange, exchange->turn.exchange.status, exchange->callback_argument);
    latch_open(&exchange->finished);
    ramify_starpu_exchange_free(exchange);
}

static void send_handles(const char *function, ramify_starpu_exchange *exchange)
{
    struct exchange *core = &exchange->turn.exchange;
    struct shipment *all = exchange->shipments;

    for (size_t i = 0; i < exchange->shipment_count; i++)
        if (all[i].handle != NULL && !courier_can_send(all[i].handle))
            all[i].waybill.status = EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID,
                                                  "%s: the handle labelled %" PRIu64
                                                  " for rank %d has no value, or is partitioned",
                                                  function, all[i].waybill.label, all[i].rank);
    courier_send(&exchange->turn, all, exchange->shipment_count);
    for (size_t i = 0; i < exchange->shipment_count; i++)
        exchange_add(core, function,
                     (struct parcel){ .rank = all[i].rank,
                                      .lost = all[i].waybill.status != RAMIFY_OK,
                                      .data = &all[i].waybill,
                                      .length = sizeof(struct waybill) });
}

ramify_status ramify_starpu_exchange_start(ramify_starpu_exchange *exchange,
                                           ramify_starpu_callback callback, void *argument)
{
    ramify_status status = check_started(__func__, exchange, false);

    if (status != RAMIFY_OK)
        return status;
    if (backend.progress == NULL || backend.closed)
        return REFUSE("%s: StarPU-MPI is not running", __func__);
    exchange->started = true;
    exchange->references++;
    exchange->callback = callback;
    exchange->callback_argument = argument;
    send_handles(__func__, exchange);
    turn_start(&exchange->turn, (struct completion){ finish, exchange },
               callback != NULL || exchange->maker != NULL ? JOB_CALLS_BACK : 0);
    return RAMIFY_OK;
}

ramify_status ramify_starpu_exchange_test(ramify_starpu_exchange *exchange)
{
    ramify_status status = check_started(__func__, exchange, true);

    if (status != RAMIFY_OK)
        return status;
    if (!progress_test(exchange->turn.job.progress, &exchange->finished))
        return RAMIFY_PENDING;
    return exchange->turn.exchange.status;
}

ramify_status ramify_starpu_exchange_wait(ramify_starpu_exchange *exchange)
{
    ramify_status status = check_started(__func__, exchange, true);

    if (status != RAMIFY_OK)
        return status;
    if (progress_is_current(exchange->turn.job.progress) && !latch_is_open(&exchange->finished))
        return REFUSE("%s: a callback cannot wait for an exchange", __func__);
    progress_wait(exchange->turn.job.progress, &exchange->finished);
    return exchange->turn.exchange.status;
}

size_t ramify_starpu_exchange_count(const ramify_starpu_exchange *exchange)
{
    return exchange != NULL && exchange->completed ? exchange->message_count : 0;
}

const ramify_starpu_message *ramify_starpu_exchange_message(const ramify_starpu_exchange *exchange,
                                                            size_t position)
{
    return position < ramify_starpu_exchange_count(exchange) ? &exchange->messages[position] : NULL;
}

void ramify_starpu_exchange_free(ramify_starpu_exchange *exchange)
{
    if (exchange == NULL || --exchange->references > 0)
        return;
    exchange_clear(&exchange->turn.exchange);
    latch_destroy(&exchange->finished);
    free(exchange->shipments);
    free(exchange->messages);
    free(exchange);
}
