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

static void advance_queue(struct exchanger *exchanger);

static void transferred(void *argument)
{
    struct direct_transfer *transfer = argument;
    struct epoch *epoch = transfer->epoch;
    struct exchanger *exchanger = epoch->exchanger;

    transfer->is_done = exchanger->has_moved = true;
    if (transfer->is_dropped) {
        exchanger->sink.is_busy = false;
        advance_queue(exchanger);
    }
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

static void widen_sink(struct sink *sink, size_t size)
{
    if (size <= sink->size)
        return;
    free(sink->bytes);
    sink->size = size;
    sink->bytes = allocate(size);
}

/* The sink comes first, since the messages may take all the memory that there is. They get one
 * block. Neither is needed yet, so each is left out if there is no room for it. */
static void reserve_room(struct exchange *exchange, struct sink *sink)
{
    size_t total = 0;

    for (size_t i = 0; i < utarray_len(&exchange->deliveries); i++) {
        const struct delivery *delivery = exchange_delivery(exchange, i);
        size_t length = delivery->message.length;

        if (!delivery->is_direct)
            continue;
        total += arena_round_up(length);
        if (length > sink->size && memory_is_available(length))
            widen_sink(sink, length);
    }
    if (exchange->allocator == NULL)
        arena_reserve(&exchange->arena, total);
}

static void add_receives(struct epoch *epoch)
{
    struct exchange *exchange = epoch->exchange;
    struct direct_transfer *transfer =
        epoch_take(epoch, epoch->direct_arrivals * sizeof(*transfer));
    struct delivery *delivery = NULL;

    epoch->unposted = transfer;
    exchange_sort(exchange);
    reserve_room(exchange, &epoch->exchanger->sink);
    while ((delivery = utarray_next(&exchange->deliveries, delivery)) != NULL) {
        const ramify_message *message = &delivery->message;

        if (!delivery->is_direct)
            continue;
        intake_find_room(epoch, delivery, NULL);
        add_transfer(epoch, transfer, message->source,
                     (struct span){ message->data, message->length, NULL });
        transfer++->is_dropped = delivery->is_dropped;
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
        add_receives(epoch);
}

static void leave_queue(struct epoch *epoch)
{
    DL_DELETE(epoch->exchanger->direct_queue, epoch);
    epoch->prev = NULL;
}

static void take_sink(struct sink *sink, struct span *span)
{
    widen_sink(sink, span->length);
    sink->is_busy = true;
    span->bytes = sink->bytes;
}

/* Nothing is posted while a message goes into the sink. That cannot deadlock as long as every rank
 * keeps advancing: the message's send waits only for earlier epochs. */
static void advance_queue(struct exchanger *exchanger)
{
    struct epoch *epoch;

    while ((epoch = exchanger->direct_queue) != NULL && epoch->discovery.shared == NULL &&
           !exchanger->sink.is_busy) {
        if (epoch->transit == NULL)
            start_transfers(epoch);
        for (; epoch->unposted != NULL && !exchanger->sink.is_busy;
             epoch->unposted = epoch->unposted->next) {
            if (epoch->unposted->is_dropped)
                take_sink(&exchanger->sink, &epoch->unposted->span);
            post(epoch->unposted);
        }
        if (epoch->unposted == NULL)
            leave_queue(epoch);
    }
}

void direct_note_discovered(struct epoch *epoch)
{
    if (epoch->prev == NULL)
        return;
    if (epoch->directs == NULL && epoch->direct_arrivals == 0) {
        leave_queue(epoch);
        epoch->references--;
    }
    advance_queue(epoch->exchanger);
}

void direct_give_up(struct epoch *epoch)
{
    if (epoch->prev != NULL)
        leave_queue(epoch);
}
