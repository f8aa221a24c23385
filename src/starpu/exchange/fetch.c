/* Sparse fetch: orders go out by NBX, and waybills come back from senders that are then known. */
#include <inttypes.h>

#include <ramify_starpu.h>

#include "starpu/backend.h"
#include "starpu/exchange/courier.h"
#include "starpu/exchange/turn.h"
#include "starpu/seam/tags.h"
#include "util/array.h"
#include "util/log.h"

static const char *const function = "ramify_starpu_fetch";

struct order {
    starpu_mpi_tag_t tag;
    struct shape shape; /* of the asker's handle, if it has one */
    int32_t priority, has_handle;
};

_Static_assert(sizeof(struct order) != sizeof(struct waybill), "their sizes tell them apart");

/* An order, and the need that it is for. */
struct errand {
    struct order order;
    ramify_starpu_need *need;
};

/* In a waybill's label. */
enum excuse {
    EXCUSE_NO_SUCH_TAG,
    EXCUSE_NOT_OWNED,
    EXCUSE_NO_VALUE,
    EXCUSE_OTHER_SIZE,
    EXCUSE_NOT_PLAIN,
};

static const char *const excuses[] = {
    [EXCUSE_NO_SUCH_TAG] = "it has no handle with that tag",
    [EXCUSE_NOT_OWNED] = "its handle with that tag is registered as another rank's",
    [EXCUSE_NO_VALUE] = "its handle with that tag has never been given a value, or is partitioned",
    [EXCUSE_OTHER_SIZE] = "its handle and ours differ in size",
    [EXCUSE_NOT_PLAIN] = "Ramify cannot register a handle of that interface, so give it one",
};

static struct waybill refusal(ramify_status status, enum excuse excuse)
{
    return (struct waybill){ .label = excuse, .status = status };
}

static struct waybill answer(const struct order *order, starpu_data_handle_t handle)
{
    if (handle == NULL)
        return refusal(RAMIFY_ERR_NOT_FOUND, EXCUSE_NO_SUCH_TAG);
    if (courier_is_remote(handle))
        return refusal(RAMIFY_ERR_NOT_FOUND, EXCUSE_NOT_OWNED);
    if (!courier_can_send(handle))
        return refusal(RAMIFY_ERR_NOT_FOUND, EXCUSE_NO_VALUE);

    struct shape shape = shape_of(handle);

    if (order->has_handle && !shapes_agree(&shape, &order->shape))
        return refusal(RAMIFY_ERR_MISMATCH, EXCUSE_OTHER_SIZE);
    if (!order->has_handle && !shape_is_plain(&shape))
        return refusal(RAMIFY_ERR_INVALID, EXCUSE_NOT_PLAIN);
    return (struct waybill){ .shape = shape };
}

/* The shipments must outlive the replies. */
static struct shipment *serve(const struct turn *orders, struct turn *replies)
{
    size_t count = orders->exchange.delivery_count;
    struct shipment *shipments = allocate(count * sizeof(*shipments));

    for (size_t i = 0; i < count; i++) {
        const ramify_message *message = &orders->exchange.deliveries[i].message;
        const struct order *order = turn_delivery(orders, i, sizeof(*order));
        starpu_data_handle_t handle = _starpu_mpi_tag_get_data_handle_from_tag(order->tag);

        shipments[i] =
            (struct shipment){ handle, message->source, order->priority, answer(order, handle) };
        exchange_add(&replies->exchange, function,
                     (struct parcel){ .rank = message->source,
                                      .data = &shipments[i].waybill,
                                      .length = sizeof(struct waybill) });
    }
    courier_send(replies, shipments, count);
    return shipments;
}

static bool is_met_already(const struct order *order, const ramify_starpu_need *need, int rank)
{
    return need->owner == rank &&
           need->handle == _starpu_mpi_tag_get_data_handle_from_tag(need->tag) &&
           answer(order, need->handle).status == RAMIFY_OK;
}

/* Sets the status of a need that takes no order. */
static bool takes_order(const struct order *order, ramify_starpu_need *need,
                        const struct exchange *orders)
{
    need->status = RAMIFY_OK;
    if (need->owner < 0 || need->owner >= orders->size)
        need->status = REFUSE("%s: cannot fetch tag %" PRId64 " from rank %d: out of range, the "
                              "ranks are 0 to %d",
                              function, need->tag, need->owner, orders->size - 1);
    return need->status == RAMIFY_OK && !is_met_already(order, need, orders->rank);
}

/* The order in which the replies will stand. */
static int by_owner(const void *first, const void *second)
{
    const ramify_starpu_need *a = ((const struct errand *)first)->need,
                             *b = ((const struct errand *)second)->need;

    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a, b);
}

static size_t place_orders(ramify_starpu_need needs[], size_t count, struct errand errands[],
                           struct exchange *orders, struct exchange *replies)
{
    size_t placed = 0;

    for (ramify_starpu_need *need = needs; count > 0; need++, count--) {
        struct order order = { need->tag, .priority = need->priority,
                               .has_handle = need->handle != NULL };

        if (order.has_handle)
            order.shape = shape_of(need->handle);
        if (takes_order(&order, need, orders))
            errands[placed++] = (struct errand){ order, need };
    }
    SORT(errands, placed, by_owner);
    for (size_t i = 0; i < placed; i++) {
        exchange_add(orders, function,
                     (struct parcel){ .rank = errands[i].need->owner,
                                      .data = &errands[i].order,
                                      .length = sizeof(struct order) });
        exchange_expect(replies, function, errands[i].need->owner, RAMIFY_ANY_COUNT);
    }
    return placed;
}

static void collect(const struct turn *turn, ramify_starpu_need *need,
                    const struct waybill *waybill)
{
    need->status = (ramify_status)waybill->status;
    if (need->status != RAMIFY_OK) {
        log_error("%s: cannot fetch tag %" PRId64 " from rank %d: %s", function, need->tag,
                  need->owner, excuses[waybill->label]);
        return;
    }
    if (need->handle == NULL)
        need->handle = shape_register(&waybill->shape);
    courier_receive(turn, need->owner, waybill, need->handle);
}

static ramify_status fetch(struct turn *orders, ramify_starpu_need needs[], size_t count)
{
    struct turn replies = *orders;
    struct errand *errands = allocate(count * sizeof(*errands));
    size_t placed = place_orders(needs, count, errands, &orders->exchange, &replies.exchange);
    ramify_status status = RAMIFY_OK;

    turn_run(orders);

    struct shipment *shipments = serve(orders, &replies);

    replies.exchange.knows_senders = true;
    turn_run(&replies);
    if (replies.exchange.delivery_count != placed)
        log_fatal("%s: %zu orders had %zu replies: ranks must start their exchanges and fetches in "
                  "the same order",
                  function, placed, replies.exchange.delivery_count);
    for (size_t i = 0; i < placed; i++)
        collect(&replies, errands[i].need, replies.exchange.deliveries[i].message.data);
    for (size_t i = 0; i < count && status == RAMIFY_OK; i++)
        status = needs[i].status;
    exchange_clear(&replies.exchange);
    exchange_clear(&orders->exchange);
    free(shipments);
    free(errands);
    return status;
}

ramify_status ramify_starpu_fetch(MPI_Comm comm, ramify_starpu_need needs[], size_t count)
{
    struct turn orders;

    if (progress_is_current(backend.progress))
        return REFUSE("%s: called from a callback, where it would block for ever", __func__);

    ramify_status status = turn_prepare(&orders, __func__, comm);

    if (status != RAMIFY_OK)
        return status;
    if (needs != NULL ? count <= EXCHANGE_MAX_PARCELS : count == 0)
        return fetch(&orders, needs, count);
    fetch(&orders, NULL, 0); /* the others are waiting */
    return REFUSE("%s: the list of %zu needs is %s", __func__, count,
                  needs == NULL ? "NULL" : "too long");
}
