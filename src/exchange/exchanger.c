/* Brings protocol messages and exchanges together in epochs. */
#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "exchange/epoch.h"
#include "util/memory.h"

static void *place_message(struct engine_receive *receive, uint64_t length)
{
    (void)length;
    return &CONTAINER_OF(receive, struct protocol_message, receive)->head;
}

static void message_received(void *argument)
{
    struct protocol_message *message = argument;

    DL_APPEND(((struct exchanger *)message->owner)->unread, message);
}

static struct engine_receive *accept_message(void *exchanger, int origin, uint64_t channel,
                                             uint64_t tag, uint64_t length)
{
    (void)channel, (void)tag;

    struct protocol_message *message = protocol_message_create(length, exchanger);

    message->receive = (struct engine_receive){ .origin = origin,
                                                .place = place_message,
                                                .done = { message_received, message } };
    return &message->receive;
}

static void read_messages(void *exchanger)
{
    exchanger_advance(exchanger);
}

struct exchanger *exchanger_create(struct engine *engine)
{
    struct exchanger *exchanger = allocate_zeroed(1, sizeof(*exchanger));

    exchanger->engine = engine;
    engine_accept(engine, accept_message, read_messages, exchanger);
    return exchanger;
}

void exchanger_destroy(struct exchanger *exchanger)
{
    struct epoch *epoch = exchanger->epochs, *next_epoch;
    struct protocol_message *message, *next;

    HASH_CLEAR(hh, exchanger->epochs);
    for (; epoch != NULL; epoch = next_epoch) {
        next_epoch = epoch->hh.next;
        DL_FOREACH_SAFE (epoch->early, message, next) {
            if (message->head.entry_count > 0)
                log_warning("nobody received the %" PRIu32
                            " messages that rank %d sent in exchange %" PRIu64,
                            message->head.entry_count, message->receive.origin, epoch->key.number);
            free(message);
        }
        free(epoch);
    }
    free(exchanger);
}

/* The caller holds a reference, which keeps the epoch alive. */
static void read_message(struct epoch *epoch, struct protocol_message *message)
{
    const struct protocol_head *head = &message->head;
    bool knows_senders = epoch->exchange->knows_senders;

    if (head->source < 0 || head->source >= epoch->exchange->size)
        log_fatal("rank %d takes part in exchange %" PRIu64 " as rank %d, which is out of range",
                  message->receive.origin, epoch->key.number, head->source);
    if (((head->flags & PROTOCOL_KNOWS_SENDERS) != 0) != knows_senders)
        log_fatal("exchange %" PRIu64 " has %s senders here, but not on rank %d: ranks must start "
                  "the same exchanges in the same order",
                  epoch->key.number, knows_senders ? "known" : "unknown", head->source);
    if (!knows_senders)
        consensus_read(epoch, head);
    if (head->kind == PROTOCOL_MANIFEST)
        intake_read(epoch, message);
    else
        free(message);
}

void exchanger_start(struct exchanger *exchanger, struct space *space, struct exchange *exchange,
                     struct completion done)
{
    struct epoch *epoch = epoch_of(exchanger, (struct epoch_key){ space->id, space->epochs++ });
    struct protocol_message *message, *next;

    exchanger->activity++;
    exchange->epoch = epoch;
    epoch->exchange = exchange;
    epoch->space = *space;
    epoch->done = done;
    epoch->references = 1;

    uint64_t manifests = dispatch_parcels(epoch);

    if (exchange->knows_senders)
        intake_start(epoch);
    else
        consensus_start(epoch, manifests);
    DL_FOREACH_SAFE (epoch->early, message, next)
        read_message(epoch, message);
    epoch->early = NULL;
    epoch_release(epoch);
}

void exchanger_abandon(struct exchange *exchange)
{
    struct epoch *epoch = exchange->epoch;

    log_warning("exchange %" PRIu64 " is cancelled: another rank has not played its part",
                epoch->key.number);
    exchange_note_error(exchange, RAMIFY_CANCELLED);
    epoch->references = 1;
    epoch_release(epoch);
}

void exchanger_report(const void *owner, double age, struct report *report)
{
    (void)owner;
    report_collective(report, "an exchange", age);
}

static void route_message(struct exchanger *exchanger, struct protocol_message *message)
{
    if (!protocol_message_is_valid(message))
        log_fatal("rank %d sent a protocol message of an exchange that is not valid",
                  message->receive.origin);

    struct epoch *epoch = epoch_of(exchanger, message->head.epoch);

    if (epoch->exchange == NULL) {
        DL_APPEND(epoch->early, message);
        return;
    }
    epoch->references++;
    read_message(epoch, message);
    epoch_release(epoch);
}

bool exchanger_advance(struct exchanger *exchanger)
{
    struct protocol_message *message;

    if (exchanger->unread == NULL)
        return false;
    while ((message = exchanger->unread) != NULL) {
        DL_DELETE(exchanger->unread, message);
        exchanger->activity++;
        route_message(exchanger, message);
    }
    return true;
}

uint64_t exchanger_activity(const struct exchanger *exchanger)
{
    return exchanger->activity;
}
