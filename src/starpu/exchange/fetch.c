/* Sparse fetch: queries go out by NBX, and descriptors come back from senders that are then known.
 */
#include <inttypes.h>
#include <stdlib.h>

#include <ramify_starpu.h>

#include "starpu/backend.h"
#include "starpu/exchange/collective.h"
#include "starpu/exchange/handle_transfer.h"
#include "starpu/seam/tags.h"
#include "starpu/seam/unregister.h"
#include "util/compare.h"
#include "util/log.h"
#include "util/memory.h"

static const char *const function = "ramify_starpu_fetch";

struct query {
    starpu_mpi_tag_t tag;
    struct shape shape; /* of the asker's handle, if it has one */
    int32_t priority, has_handle;
};

_Static_assert(sizeof(struct query) != sizeof(struct handle_descriptor),
               "their sizes tell them apart");

/* A query, and the need that it is for. */
struct pending_need {
    struct query query;
    ramify_starpu_need *need;
};

/* In a descriptor's label. */
enum refusal_reason {
    REFUSAL_NO_SUCH_TAG,
    REFUSAL_UNREGISTERED,
    REFUSAL_NOT_OWNED,
    REFUSAL_NO_VALUE,
    REFUSAL_OTHER_SIZE,
    REFUSAL_NOT_PLAIN,
    REFUSAL_AMBIGUOUS,
};

static const char *const refusal_texts[] = {
    [REFUSAL_NO_SUCH_TAG] = "it has no handle with that tag",
    [REFUSAL_UNREGISTERED] = "its handle with that tag is being unregistered",
    [REFUSAL_NOT_OWNED] = "its handle with that tag is registered as another rank's",
    [REFUSAL_NO_VALUE] = "its handle with that tag has never been given a value, or is partitioned",
    [REFUSAL_OTHER_SIZE] = "its handle and ours differ in size",
    [REFUSAL_NOT_PLAIN] = "Ramify cannot register a handle of that interface, so give it one",
    [REFUSAL_AMBIGUOUS] =
        "it has several handles with that tag, and the communicator does not single one out",
};

static struct handle_descriptor refusal(ramify_status status, enum refusal_reason reason)
{
    return (struct handle_descriptor){ .label = reason, .status = status };
}

static struct handle_descriptor answer(const struct query *query, starpu_data_handle_t handle)
{
    if (handle_is_remote(handle))
        return refusal(RAMIFY_ERR_NOT_FOUND, REFUSAL_NOT_OWNED);
    if (!handle_can_be_sent(handle))
        return refusal(RAMIFY_ERR_NOT_FOUND, REFUSAL_NO_VALUE);

    struct shape shape = shape_of(handle);

    if (query->has_handle && !shapes_agree(&shape, &query->shape))
        return refusal(RAMIFY_ERR_MISMATCH, REFUSAL_OTHER_SIZE);
    if (!query->has_handle && !shape_is_plain(&shape))
        return refusal(RAMIFY_ERR_INVALID, REFUSAL_NOT_PLAIN);
    return (struct handle_descriptor){ .shape = shape };
}

/* A tag may name a handle on each communicator. */
static struct tag_preference preference_of(const struct collective *collective)
{
    return (struct tag_preference){ handle_is_registered_on, collective->channel->comm };
}

/* Borrows the handle, if there is one. */
static struct handle_send prepare_send(const struct collective *queries, const struct query *query,
                                       int rank)
{
    struct handle_send send = { .rank = rank, .priority = query->priority };
    enum tag_state state = tags_borrow(query->tag, preference_of(queries), &send.handle);

    if (state == TAG_FOUND)
        send.descriptor = answer(query, send.handle);
    else if (state == TAG_AMBIGUOUS)
        send.descriptor = refusal(RAMIFY_ERR_NOT_FOUND, REFUSAL_AMBIGUOUS);
    else
        send.descriptor = refusal(RAMIFY_ERR_NOT_FOUND, state == TAG_RETIRED ? REFUSAL_UNREGISTERED
                                                                             : REFUSAL_NO_SUCH_TAG);
    return send;
}

/* The sends must outlive the replies. */
static struct handle_send *serve(const struct collective *queries, struct collective *replies)
{
    size_t count = utarray_len(&queries->exchange.deliveries);
    struct handle_send *sends = allocate(count * sizeof(*sends));

    for (size_t i = 0; i < count; i++) {
        const ramify_message *message = &exchange_delivery(&queries->exchange, i)->message;
        const struct query *query = collective_delivery(queries, i, sizeof(*query));

        sends[i] = prepare_send(queries, query, message->source);
        exchange_add(&replies->exchange, function,
                     (struct parcel){ .rank = message->source,
                                      .data = &sends[i].descriptor,
                                      .length = sizeof(struct handle_descriptor) });
    }
    handle_transfer_send(replies, sends, count);
    for (size_t i = 0; i < count; i++)
        if (sends[i].handle != NULL && tags_give_back(sends[i].handle))
            starpu_data_unregister_submit(sends[i].handle);
    return sends;
}

static bool is_met_already(const struct query *query, const ramify_starpu_need *need,
                           const struct collective *queries)
{
    return need->owner == queries->exchange.rank && need->handle != NULL &&
           tags_name(need->tag, preference_of(queries), need->handle) &&
           answer(query, need->handle).status == RAMIFY_OK;
}

/* Sets the status of a need that takes no query. */
static bool needs_query(const struct query *query, ramify_starpu_need *need,
                        const struct collective *queries)
{
    need->status = RAMIFY_OK;
    if (need->owner < 0 || need->owner >= queries->exchange.size)
        need->status = REFUSE("%s: cannot fetch tag %" PRId64 " from rank %d: out of range, the "
                              "ranks are 0 to %d",
                              function, need->tag, need->owner, queries->exchange.size - 1);
    return need->status == RAMIFY_OK && !is_met_already(query, need, queries);
}

/* The order in which the replies will stand. */
static int by_owner(const void *first, const void *second)
{
    const ramify_starpu_need *a = ((const struct pending_need *)first)->need,
                             *b = ((const struct pending_need *)second)->need;

    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a, b);
}

static size_t add_queries(ramify_starpu_need needs[], size_t count, struct pending_need pending[],
                          struct collective *queries, struct exchange *replies)
{
    size_t query_count = 0;

    for (ramify_starpu_need *need = needs; count > 0; need++, count--) {
        struct query query = { need->tag, .priority = need->priority,
                               .has_handle = need->handle != NULL };

        if (query.has_handle)
            query.shape = shape_of(need->handle);
        if (needs_query(&query, need, queries))
            pending[query_count++] = (struct pending_need){ query, need };
    }
    qsort(pending, query_count, sizeof(*pending), by_owner);
    for (size_t i = 0; i < query_count; i++) {
        exchange_add(&queries->exchange, function,
                     (struct parcel){ .rank = pending[i].need->owner,
                                      .data = &pending[i].query,
                                      .length = sizeof(struct query) });
        exchange_expect(replies, function, pending[i].need->owner, RAMIFY_ANY_COUNT);
    }
    return query_count;
}

static void collect(const struct collective *collective, ramify_starpu_need *need,
                    const struct handle_descriptor *descriptor)
{
    need->status = (ramify_status)descriptor->status;
    if (need->status != RAMIFY_OK) {
        log_error("%s: cannot fetch tag %" PRId64 " from rank %d: %s", function, need->tag,
                  need->owner, refusal_texts[descriptor->label]);
        return;
    }
    if (need->handle == NULL)
        need->handle = shape_register(&descriptor->shape);
    handle_transfer_receive(collective, need->owner, descriptor, need->handle);
}

static ramify_status fetch(struct collective *queries, ramify_starpu_need needs[], size_t count)
{
    struct collective replies = *queries;
    struct pending_need *pending = allocate(count * sizeof(*pending));
    size_t query_count = add_queries(needs, count, pending, queries, &replies.exchange);
    ramify_status status = RAMIFY_OK;

    collective_run(queries);

    struct handle_send *sends = serve(queries, &replies);

    replies.exchange.knows_senders = true;
    collective_run(&replies);
    if (utarray_len(&replies.exchange.deliveries) != query_count)
        log_fatal("%s: %zu queries had %u replies: ranks must start their exchanges and fetches "
                  "in the same order",
                  function, query_count, utarray_len(&replies.exchange.deliveries));
    for (size_t i = 0; i < query_count; i++)
        collect(&replies, pending[i].need, exchange_delivery(&replies.exchange, i)->message.data);
    for (size_t i = 0; i < count && status == RAMIFY_OK; i++)
        status = needs[i].status;
    exchange_clear(&replies.exchange);
    exchange_clear(&queries->exchange);
    free(sends);
    free(pending);
    return status;
}

ramify_status ramify_starpu_fetch(MPI_Comm comm, ramify_starpu_need needs[], size_t count)
{
    struct collective queries;

    if (progress_is_current(backend.progress))
        return REFUSE("%s: called from a callback, where it would block for ever", __func__);

    ramify_status status = collective_prepare(&queries, __func__, comm);

    if (status != RAMIFY_OK)
        return status;
    unregister_check_link_order();
    if (needs != NULL ? count <= EXCHANGE_MAX_PARCELS : count == 0)
        return fetch(&queries, needs, count);
    fetch(&queries, NULL, 0); /* the others are waiting */
    return REFUSE("%s: the list of %zu needs is %s", __func__, count,
                  needs == NULL ? "NULL" : "too long");
}
