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
    return CONTAINER_OF(receive, struct protocol_message, receive)->bytes;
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

    if (epoch == NULL && key.space != PROTOCOL_PATTERN_SPACE && put_off(exchanger, key))
        return NULL;

    size_t size = sizeof(struct protocol_message) + length;
    struct protocol_message *message = epoch != NULL ? epoch_take(epoch, size) : allocate(size);

    *message = (struct protocol_message){
        .epoch = epoch,
        .exchanger = exchanger,
        .key = key,
        .receive = { .origin = origin,
                     .channel = channel,
                     .tag = tag,
                     .place = place_message,
                     .done = { message_received, message } },
        .length = length,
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
}

static void read_in_epoch(struct epoch *epoch, struct protocol_message *message)
{
    struct protocol_head *head = protocol_head_of(message);

    if (head->source < 0 || head->source >= epoch->exchange->size)
        log_fatal("rank %d takes part in exchange %" PRIu64 " as rank %d, which is out of range",
                  message->receive.origin, epoch->key.number, head->source);
    protocol_check_kind(head, epoch->key, epoch_flags(epoch));
    if (head->kind == PROTOCOL_BUNDLE) {
        discovery_read_bundle(epoch, head, message->length);
        return;
    }
    intake_read(epoch, head);
    if (!epoch->exchange->knows_senders)
        discovery_note_manifest(epoch, head->source);
}

/* The items of a bundle are checked as they are read. */
static bool is_valid(struct protocol_message *message)
{
    const struct protocol_head *head = protocol_head_of(message);

    return message->length >= sizeof(*head) &&
           (head->kind == PROTOCOL_BUNDLE ||
            (head->kind == PROTOCOL_MANIFEST &&
             protocol_measure(head, message->length) == message->length));
}

static void read_message(struct exchanger *exchanger, struct protocol_message *message)
{
    struct epoch *epoch = message->epoch;

    if (message->key.space == PROTOCOL_PATTERN_SPACE)
        patterns_read(&exchanger->patterns, message->receive.origin, message->bytes,
                      message->length);
    else if (message->length == 0)
        read_empty(exchanger, message);
    else if (!is_valid(message))
        log_fatal("rank %d sent a protocol message of an exchange that is not valid",
                  message->receive.origin);
    else if (epoch != NULL)
        read_in_epoch(epoch, message);
    else
        stray_read(exchanger->engine, message, has_started(exchanger, message->key));
    if (epoch != NULL)
        epoch_release(epoch);
    else
        free(message);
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
    struct epoch *placeholder = &exchanger->placeholder;

    placeholder->key.space = UINT64_MAX;
    HASH_ADD(hh, exchanger->epochs, key, sizeof(placeholder->key), placeholder);
    exchanger_move(exchanger, engine);
    return exchanger;
}

void exchanger_move(struct exchanger *exchanger, struct engine *engine)
{
    exchanger->engine = exchanger->patterns.engine = engine;
    exchanger->parts = exchanger->patterns.parts = engine_parts(engine);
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
    HASH_CLEAR(hh, exchanger->epochs);
    discovery_destroy(exchanger);
    patterns_destroy(&exchanger->patterns);
    free(exchanger->sink.bytes);
    free(exchanger);
}

/* An exchange may complete with its last messages still in the engine, and its caller then leaves.
 */
static void push(struct exchanger *exchanger)
{
    exchanger->has_posted = false;
    engine_push(exchanger->engine);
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
    } else {
        discovery_start(epoch);
    }
    if (exchange->replies)
        epoch->references++;
    else
        dispatch_parcels(epoch);
    if (!exchange->knows_senders)
        discovery_advance(epoch);
    if (key.number < history->put_off_end) {
        engine_offer_again(exchanger->engine, protocol_channel(key), key.number);
        read_messages(exchanger);
    }
    epoch_release(epoch);
    push(exchanger);
}

void exchanger_reply(struct exchange *exchange)
{
    struct exchanger *exchanger = exchange->epoch->exchanger;

    exchanger->activity++;
    dispatch_parcels(exchange->epoch);
    epoch_release(exchange->epoch);
    push(exchanger);
}

void exchanger_abandon(struct exchange *exchange)
{
    struct epoch *epoch = exchange->epoch;

    log_warning("exchange %" PRIu64 " is cancelled: another rank has not played its part",
                epoch->key.number);
    exchange_note_error(exchange, RAMIFY_CANCELLED);
    senders_give_up(epoch);
    discovery_give_up(epoch);
    direct_give_up(epoch);
    epoch->references = 1;
    epoch_release(epoch);
}

struct patterns *exchanger_patterns(struct exchanger *exchanger)
{
    return &exchanger->patterns;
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
    patterns_close(&exchanger->patterns);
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
    if (exchanger->directs_running > 0)
        exchanger->parts.link->poll_direct(exchanger->parts.link);

    bool has_moved = exchanger->has_moved || exchanger->unread != NULL;

    exchanger->has_moved = false;
    read_messages(exchanger);
    has_moved |= senders_ask(exchanger);
    has_moved |= patterns_advance(&exchanger->patterns);
    if (exchanger->has_posted)
        push(exchanger);
    return has_moved;
}

bool exchanger_poll(struct exchanger *exchanger)
{
    if (exchanger->directs_running > 0)
        return exchanger->parts.link->poll_direct(exchanger->parts.link);
    if (!engine_poll(exchanger->engine))
        return false;
    exchanger_advance(exchanger);
    return true;
}

uint64_t exchanger_activity(const struct exchanger *exchanger)
{
    return exchanger->activity;
}
