/*
 * Payloads that travel as one segment of the link, from the sender's buffer into the recipient's.
 *
 * They start when the senders have been found. Every rank has started the exchange by then, so each
 * send is sure of its receive, and nothing comes early. All share one tag: both ends post them in
 * the order of their epochs, and then of their manifests.
 */
#include <stdlib.h>

#include <utlist.h>

#include "exchange/epoch.h"
#include "util/memory.h"

static void add_transfer(struct epoch *epoch, struct direct_transfer *transfer, int rank,
                         struct span span)
{
    *transfer = (struct direct_transfer){ .epoch = epoch, .rank = rank, .span = span };
    DL_APPEND(epoch->directs, transfer);
    epoch->directs_pending++;
}

void direct_join_queue(struct epoch *epoch)
{
    if (!epoch->space.has_direct_tag)
        return;
    epoch->references++;
    DL_APPEND(epoch->exchanger->direct_queue, epoch);
}

void direct_add_send(struct epoch *epoch, const struct parcel *parcel)
{
    struct direct_transfer *transfer = epoch_take(epoch, sizeof(*transfer));

    add_transfer(epoch, transfer, parcel->rank,
                 (struct span){ (void *)parcel->data, parcel->length, NULL });
    transfer->is_send = true;
}

static void transferred(void *argument)
{
    struct direct_transfer *transfer = argument;
    struct epoch *epoch = transfer->epoch;
    struct exchanger *exchanger = epoch->exchanger;

    transfer->is_done = exchanger->has_moved = true;
    if (--epoch->directs_pending > 0)
        return;

    /* The epoch's completion may free it, and must precede those of the fences that wait for it. */
    struct transit *transit = epoch->transit;

    exchanger->directs_running--;
    epoch_release(epoch);
    transit_end(exchanger->parts.transits, transit);
    free(transit);
}

static void post(struct direct_transfer *transfer)
{
    struct link *link = transfer->epoch->exchanger->parts.link;
    int peer = epoch_engine_rank(transfer->epoch, transfer->rank);

    log_set_peer(peer);
    (transfer->is_send ? link->send : link->receive)(link, peer, PROTOCOL_DIRECT_TAG,
                                                     transfer->span,
                                                     (struct completion){ transferred, transfer });
}

/* One block for all, if there is room for that. */
static void reserve_room(struct exchange *exchange)
{
    size_t total = 0;

    for (size_t i = 0; i < utarray_len(&exchange->deliveries); i++)
        if (exchange_delivery(exchange, i)->is_direct)
            total += arena_round_up(exchange_delivery(exchange, i)->message.length);
    arena_reserve(&exchange->arena, total);
}

/* A message that has no room is consumed all the same. */
static void post_receives(struct epoch *epoch)
{
    struct exchange *exchange = epoch->exchange;
    struct direct_transfer *transfers =
        epoch_take(epoch, epoch->direct_arrivals * sizeof(*transfers));
    struct delivery *delivery = NULL;

    exchange_sort(exchange);
    if (exchange->allocator == NULL)
        reserve_room(exchange);
    while ((delivery = utarray_next(&exchange->deliveries, delivery)) != NULL) {
        const ramify_message *message = &delivery->message;

        if (!delivery->is_direct)
            continue;
        intake_find_room(epoch, delivery, NULL);

        void *room = delivery->is_dropped ? epoch_take(epoch, message->length) : message->data;

        add_transfer(epoch, transfers, message->source,
                     (struct span){ room, message->length, NULL });
        post(transfers++);
    }
}

/* The epoch keeps the queue's reference until they have ended. */
static void start_transfers(struct epoch *epoch)
{
    struct exchanger *exchanger = epoch->exchanger;
    struct direct_transfer *transfer;

    epoch->transit = allocate(sizeof(*epoch->transit));
    transit_begin(exchanger->parts.transits, epoch->transit, transit_always_ends);
    exchanger->directs_running++;
    DL_FOREACH (epoch->directs, transfer)
        post(transfer);
    if (epoch->direct_arrivals > 0)
        post_receives(epoch);
}

static void leave_queue(struct epoch *epoch)
{
    DL_DELETE(epoch->exchanger->direct_queue, epoch);
    epoch->prev = NULL;
}

void direct_note_discovered(struct epoch *epoch)
{
    struct exchanger *exchanger = epoch->exchanger;

    if (epoch->prev == NULL)
        return;
    if (epoch->directs == NULL && epoch->direct_arrivals == 0) {
        leave_queue(epoch);
        epoch->references--;
    }
    while ((epoch = exchanger->direct_queue) != NULL && epoch->discovery.shared == NULL) {
        leave_queue(epoch);
        start_transfers(epoch);
    }
}

void direct_give_up(struct epoch *epoch)
{
    if (epoch->prev != NULL)
        leave_queue(epoch);
}
