/* Brings protocol messages and exchanges together in epochs. */
#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "exchange/epoch.h"
#include "util/memory.h"

/* How far a space has come. A message may be for it before it exists here, or after. */
struct history {
    uint64_t space;
    uint64_t started;     /* epochs */
    uint64_t put_off_end; /* the engine holds no message for this epoch or a later one */
    UT_hash_handle hh;
};

static struct history *history_of(struct exchanger *exchanger, uint64_t space)
{
    struct history *history;

    HASH_FIND(hh, exchanger->histories, &space, sizeof(space), history);
    if (history == NULL) {
        history = allocate(sizeof(*history));
        *history = (struct history){ .space = space };
        HASH_ADD(hh, exchanger->histories, space, sizeof(space), history);
    }
    return history;
}

static bool has_started(struct exchanger *exchanger, struct epoch_key key)
{
    return key.number < history_of(exchanger, key.space)->started;
}

/* Returns whether the epoch may yet start, and then notes that a message waits for it. */
static bool put_off(struct exchanger *exchanger, struct epoch_key key)
{
    struct history *history = history_of(exchanger, key.space);

    if (key.number < history->started || exchanger->starts_no_more)
        return false;
    if (key.number >= history->put_off_end)
        history->put_off_end = key.number + 1;
    return true;
}

static void *place_message(struct engine_receive *receive, uint64_t length)
{
    (void)length;
    return &CONTAINER_OF(receive, struct protocol_message, receive)->head;
}

static void message_received(void *argument)
{
    struct protocol_message *message = argument;

    DL_APPEND(message->exchanger->unread, message);
}

/* A message keeps its epoch running until it has been read, however long its bytes take. */
static struct engine_receive *accept_message(void *argument, int origin, uint64_t channel,
                                             uint64_t tag, uint64_t length)
{
    struct exchanger *exchanger = argument;
    struct epoch_key key = protocol_key(channel, tag);
    struct epoch *epoch = epoch_find(exchanger, key);

    if (epoch == NULL && put_off(exchanger, key))
        return NULL;

    struct protocol_message *message = protocol_message_create(length);

    message->exchanger = exchanger;
    message->epoch = epoch;
    message->key = key;
    message->receive = (struct engine_receive){
        .origin = origin, .tag = tag, .place = place_message, .done = { message_received, message }
    };
    if (epoch != NULL) {
        epoch->references++;
        if (length > 0)
            senders_note_manifest(epoch, origin);
    }
    return &message->receive;
}

static void read_empty(struct exchanger *exchanger, struct protocol_message *message)
{
    enum protocol_answer answer = protocol_answer_in(message->receive.tag);
    int origin = message->receive.origin;

    if (answer == ANSWER_NONE)
        protocol_answer(exchanger->engine, origin, message->key,
                        has_started(exchanger, message->key) ? ANSWER_STARTED : ANSWER_NEVER);
    else if (message->epoch != NULL)
        senders_read_answer(message->epoch, origin, answer);
    free(message);
}

static void read_in_epoch(struct epoch *epoch, struct protocol_message *message)
{
    const struct protocol_head *head = &message->head;

    if (head->source < 0 || head->source >= epoch->exchange->size)
        log_fatal("rank %d takes part in exchange %" PRIu64 " as rank %d, which is out of range",
                  message->receive.origin, epoch->key.number, head->source);
    protocol_check_senders(message, epoch->exchange->knows_senders);
    if (!epoch->exchange->knows_senders)
        consensus_read(epoch, head);
    if (head->kind == PROTOCOL_MANIFEST)
        intake_read(epoch, message);
    else
        free(message);
}

static void read_message(struct exchanger *exchanger, struct protocol_message *message)
{
    struct epoch *epoch = message->epoch;

    if (message->length == 0)
        read_empty(exchanger, message);
    else if (!protocol_message_is_valid(message))
        log_fatal("rank %d sent a protocol message of an exchange that is not valid",
                  message->receive.origin);
    else if (epoch != NULL)
        read_in_epoch(epoch, message);
    else
        stray_read(exchanger->engine, message, has_started(exchanger, message->key));
    if (epoch != NULL)
        epoch_release(epoch);
}

static void read_messages(void *argument)
{
    struct exchanger *exchanger = argument;
    struct protocol_message *message;

    while ((message = exchanger->unread) != NULL) {
        DL_DELETE(exchanger->unread, message);
        exchanger->activity++;
        read_message(exchanger, message);
    }
}

struct exchanger *exchanger_create(struct engine *engine)
{
    struct exchanger *exchanger = allocate_zeroed(1, sizeof(*exchanger));

    exchanger_move(exchanger, engine);
    return exchanger;
}

void exchanger_move(struct exchanger *exchanger, struct engine *engine)
{
    exchanger->engine = engine;
    engine_accept(engine, accept_message, read_messages, exchanger);
}

void exchanger_destroy(struct exchanger *exchanger)
{
    struct history *history = exchanger->histories, *next;

    HASH_CLEAR(hh, exchanger->histories);
    for (; history != NULL; history = next) {
        next = history->hh.next;
        if (history->put_off_end > history->started && !exchanger->starts_no_more)
            log_warning("another rank started exchange %" PRIu64 ", which never started here",
                        history->put_off_end - 1);
        free(history);
    }
    free(exchanger);
}

void exchanger_start(struct exchanger *exchanger, struct space *space, struct exchange *exchange,
                     struct completion done)
{
    struct history *history = history_of(exchanger, space->id);
    struct epoch_key key = { space->id, history->started++ };
    struct epoch *epoch = epoch_create(exchanger, key, space, exchange, done);

    exchanger->activity++;
    if (exchange->knows_senders) {
        intake_start(epoch);
        senders_await(epoch);
    }

    uint64_t manifests = dispatch_parcels(epoch);

    if (!exchange->knows_senders)
        consensus_start(epoch, manifests);
    if (key.number < history->put_off_end) {
        engine_offer_again(exchanger->engine, protocol_channel(key), key.number);
        read_messages(exchanger);
    }
    epoch_release(epoch);
}

void exchanger_abandon(struct exchange *exchange)
{
    struct epoch *epoch = exchange->epoch;

    log_warning("exchange %" PRIu64 " is cancelled: another rank has not played its part",
                epoch->key.number);
    exchange_note_error(exchange, RAMIFY_CANCELLED);
    senders_give_up(epoch);
    consensus_give_up(epoch);
    epoch->references = 1;
    epoch_release(epoch);
}

void exchanger_report(const void *owner, double age, struct report *report)
{
    (void)owner;
    report_collective(report, "an exchange", age);
}

void exchanger_close(struct exchanger *exchanger)
{
    exchanger->is_closing = true;
}

void exchanger_hold(struct exchanger *exchanger)
{
    exchanger->holds++;
}

/* It counts as activity, since answers may follow. */
void exchanger_let_go(struct exchanger *exchanger)
{
    exchanger->activity++;
    exchanger->holds--;
}

static void stop_starting(struct exchanger *exchanger)
{
    exchanger->starts_no_more = true;
    for (struct history *history = exchanger->histories; history != NULL;
         history = history->hh.next)
        for (struct epoch_key key = { history->space, history->started };
             key.number < history->put_off_end; key.number++)
            engine_offer_again(exchanger->engine, protocol_channel(key), key.number);
}

bool exchanger_advance(struct exchanger *exchanger)
{
    if (exchanger->is_closing && !exchanger->starts_no_more && exchanger->holds == 0)
        stop_starting(exchanger);

    bool has_read = exchanger->unread != NULL;

    read_messages(exchanger);
    return senders_ask(exchanger) || has_read;
}

uint64_t exchanger_activity(const struct exchanger *exchanger)
{
    return exchanger->activity;
}
