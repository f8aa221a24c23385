#include "engine/coalesce.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/hash.h"
#include "util/memory.h"

enum {
    MOST_RECIPIENTS = 1 << 16
};

struct coalesced_key {
    const void *identity;
    uint64_t channel;
};

struct part_key {
    int64_t rank;
    uint64_t channel, tag;
};

/* One recipient of a coalesced send. A later one with the same key must not leave before it. */
struct coalesced_part {
    struct part_key key;
    int priority;
    struct interest interest;
    struct completion done;
    struct coalesced_send *send;
    struct coalesced_part *prev, *next;
    UT_hash_handle hh;
};

struct coalesced_send {
    struct coalesced_key key;
    struct engine_message message; /* the first, whose data stays valid until all complete */
    struct coalesced_part *parts;
    uint32_t count;
    struct coalescer *coalescer;
    struct turn *turn;
    UT_hash_handle hh;
};

/* A send's place in the queue. A heap gives up only its first item, so a send that leaves sooner or
 * moves up leaves its place behind. */
struct turn {
    struct queue_item item;
    struct coalesced_send *send; /* NULL once it has been left */
};

static void complete_parts(void *parts)
{
    struct coalesced_part *part, *next;

    DL_FOREACH_SAFE ((struct coalesced_part *)parts, part, next) {
        completion_run(part->done);
        free(part);
    }
}

static enum interest_level ask_parts(const void *parts)
{
    const struct coalesced_part *part;
    enum interest_level highest = INTEREST_NONE;

    DL_FOREACH ((const struct coalesced_part *)parts, part) {
        enum interest_level level = interest_ask(part->interest);

        highest = level > highest ? level : highest;
    }
    return highest;
}

static void leave_turn(struct coalesced_send *send)
{
    if (send->turn != NULL)
        send->turn->send = NULL;
}

static void release(struct coalescer *coalescer, struct coalesced_send *send)
{
    log_set_subject((int)send->parts->key.rank, send->parts->key.tag);

    struct engine_recipient *recipients = allocate(send->count * sizeof(*recipients));
    struct engine_message message = send->message;
    struct coalesced_part *part;

    message.recipients = recipients;
    message.recipient_count = 0;
    message.interest = (struct interest){ ask_parts, send->parts };
    message.done = (struct completion){ complete_parts, send->parts };
    DL_FOREACH (send->parts, part) {
        recipients[message.recipient_count++] =
            (struct engine_recipient){ (int)part->key.rank, part->priority, part->key.tag };
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each part is in the table */
        HASH_DEL(coalescer->parts, part);
    }
    leave_turn(send);
    HASH_DEL(coalescer->sends, send);
    free(send);
    backlog_send(coalescer->backlog, &message);
    free(recipients);
}

static struct part_key part_key_of(const struct engine_message *message, uint32_t index)
{
    return (struct part_key){ message->recipients[index].rank, message->channel,
                              message->recipients[index].tag };
}

static void release_predecessors(struct coalescer *coalescer, const struct engine_message *message)
{
    for (uint32_t i = 0; i < message->recipient_count && coalescer->parts != NULL; i++) {
        struct part_key key = part_key_of(message, i);
        struct coalesced_part *part;

        HASH_FIND(hh, coalescer->parts, &key, sizeof(key), part);
        if (part != NULL)
            release(coalescer, part->send);
    }
}

static struct coalesced_send *open_send(struct coalescer *coalescer,
                                        const struct engine_message *message)
{
    struct coalesced_send *send = allocate(sizeof(*send));

    *send = (struct coalesced_send){ .key = { message->identity, message->channel },
                                     .message = *message,
                                     .coalescer = coalescer };
    send->message.age_rank = ++coalescer->origin->sender->scheduler->last_age_rank;
    HASH_ADD(hh, coalescer->sends, key, sizeof(send->key), send);
    return send;
}

static void take_turn(void *argument)
{
    struct turn *turn = argument;

    if (turn->send != NULL)
        release(turn->send->coalescer, turn->send);
    free(turn);
}

/* To join a feed takes nothing of the rail, and must be done while the feed lasts. Waiting for the
 * rail to open at all lets those that come within one segment's time share a route. */
static void await_turn(struct coalesced_send *send, const struct engine_message *message)
{
    struct origin *origin = send->coalescer->origin;
    bool joins_feed = send->turn == NULL && feed_find(&origin->sender->feeds, message) != NULL;
    int priority = joins_feed ? INT_MAX : message->recipients->priority;

    if (send->turn != NULL && send->turn->item.priority >= priority)
        return;
    leave_turn(send);
    send->turn = allocate(sizeof(*send->turn));
    *send->turn = (struct turn){ { message->recipients->rank, priority, send->message.age_rank,
                                   .turn = { take_turn, send->turn } },
                                 send };
    queue_push(origin->queue, &send->turn->item);
}

static void join(struct coalescer *coalescer, struct coalesced_send *send,
                 const struct engine_message *message)
{
    for (uint32_t i = 0; i < message->recipient_count; i++) {
        struct coalesced_part *part = allocate(sizeof(*part));

        *part = (struct coalesced_part){ .key = part_key_of(message, i),
                                         .priority = message->recipients[i].priority,
                                         .interest = message->interest,
                                         .done = i == 0 ? message->done : (struct completion){ 0 },
                                         .send = send };
        HASH_ADD(hh, coalescer->parts, key, sizeof(part->key), part);
        DL_APPEND(send->parts, part);
        send->count++;
    }
}

static bool may_coalesce(const struct coalescer *coalescer, const struct engine_message *message)
{
    return message->identity != NULL && !message->synchronous && coalescer->origin->peers_relay &&
           coalescer->origin->control->link->size > 2 && message->length > WIRE_EAGER_LIMIT &&
           message->wish.tree != RAMIFY_TREE_FLAT && message->recipient_count > 0 &&
           message->recipient_count < MOST_RECIPIENTS;
}

/* No tree wins in memory, or where a relay takes longer to notice a message than to send it. */
static bool could_gain(const struct coalescer *coalescer, const struct engine_message *message)
{
    const struct window *window = coalescer->origin->queue->window;
    const struct estimator *estimator =
        &window->rails[window_class_of(window, message->recipients->rank)].estimator;

    return message->wish.tree != RAMIFY_TREE_AUTO ||
           (!estimator->is_memory &&
            (double)message->length / estimator->model.bandwidth > estimator_attention(estimator));
}

/* A message with several recipients has been coalesced already, and does not wait. */
void coalesce_send(struct coalescer *coalescer, const struct engine_message *message)
{
    struct coalesced_key key = { message->identity, message->channel };
    struct coalesced_send *send;

    if (message->recipient_count > 0)
        log_set_subject(message->recipients->rank, message->recipients->tag);
    release_predecessors(coalescer, message);
    HASH_FIND(hh, coalescer->sends, &key, sizeof(key), send);
    if (!may_coalesce(coalescer, message) ||
        (message->recipient_count > 1 ? send == NULL : !could_gain(coalescer, message))) {
        backlog_send(coalescer->backlog, message);
        return;
    }
    if (send == NULL)
        send = open_send(coalescer, message);
    join(coalescer, send, message);
    if (message->recipient_count > 1 || send->count >= MOST_RECIPIENTS)
        release(coalescer, send);
    else
        await_turn(send, message);
}

void coalesce_release_all(struct coalescer *coalescer)
{
    while (coalescer->sends != NULL) {
        assert(coalescer->sends->hh.prev == NULL);
        release(coalescer, coalescer->sends);
    }
}
