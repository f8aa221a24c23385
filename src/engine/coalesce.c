#include "engine/coalesce.h"

#include <math.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/hash.h"
#include "util/memory.h"

static const double linger_share = 1.0 / 32, longest_linger = 2e-3;

enum {
    MOST_LINGERS = 16,
    MOST_RECIPIENTS = 1 << 16,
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
    struct coalesced_part *parts;  /* NULL once it has been released */
    const struct coalesced_part *most_urgent;
    uint32_t count;
    double linger, deadline;
    int lingers;
    UT_hash_handle hh;
};

static bool is_due_before(const void *first, const void *second)
{
    return ((const struct coalesced_send *)first)->deadline <
           ((const struct coalesced_send *)second)->deadline;
}

void coalescer_init(struct coalescer *coalescer, struct backlog *backlog)
{
    *coalescer = (struct coalescer){ .backlog = backlog,
                                     .origin = backlog->origin,
                                     .deadlines.precedes = is_due_before };
}

static const struct estimator *estimator_for(const struct coalescer *coalescer,
                                             const struct engine_message *message)
{
    const struct window *window = coalescer->origin->queue->window;

    return &window->rails[window_class_of(window, message->recipients->rank)].estimator;
}

static double transfer_seconds(const struct coalescer *coalescer,
                               const struct engine_message *message)
{
    return (double)message->length / estimator_for(coalescer, message)->model.bandwidth;
}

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

/* The send itself stays in the heap until its deadline. */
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
    send->parts = NULL;
    HASH_DEL(coalescer->sends, send);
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
    double linger = linger_share * transfer_seconds(coalescer, message);
    struct coalesced_send *send = allocate(sizeof(*send));

    *send = (struct coalesced_send){ .key = { message->identity, message->channel },
                                     .message = *message,
                                     .linger = fmin(linger, longest_linger) };
    send->deadline = control_now(coalescer->origin->control) + send->linger;
    HASH_ADD(hh, coalescer->sends, key, sizeof(send->key), send);
    heap_push(&coalescer->deadlines, send);
    return send;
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
        if (send->count++ == 0 || part->priority > send->most_urgent->priority)
            send->most_urgent = part;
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
static bool is_worth_waiting(const struct coalescer *coalescer,
                             const struct engine_message *message)
{
    const struct estimator *estimator = estimator_for(coalescer, message);

    if (message->recipient_count > 1 || message->wish.tree != RAMIFY_TREE_AUTO)
        return message->recipient_count == 1;
    return !estimator->is_memory &&
           transfer_seconds(coalescer, message) > estimator_attention(estimator);
}

/* A message with several recipients has been coalesced already, and does not linger. */
void coalesce_send(struct coalescer *coalescer, const struct engine_message *message)
{
    struct coalesced_key key = { message->identity, message->channel };
    struct coalesced_send *send;

    if (message->recipient_count > 0)
        log_set_subject(message->recipients->rank, message->recipients->tag);
    release_predecessors(coalescer, message);
    if (!may_coalesce(coalescer, message)) {
        backlog_send(coalescer->backlog, message);
        return;
    }
    HASH_FIND(hh, coalescer->sends, &key, sizeof(key), send);
    if (send == NULL && !is_worth_waiting(coalescer, message)) {
        backlog_send(coalescer->backlog, message);
        return;
    }
    if (send == NULL)
        send = open_send(coalescer, message);
    join(coalescer, send, message);
    if (message->recipient_count > 1 || send->count >= MOST_RECIPIENTS)
        release(coalescer, send);
}

static bool can_linger_on(struct coalescer *coalescer, struct coalesced_send *send)
{
    return ++send->lingers < MOST_LINGERS &&
           queue_has_precedent(coalescer->origin->queue, (int)send->most_urgent->key.rank,
                               send->most_urgent->priority);
}

void coalesce_release_due(struct coalescer *coalescer)
{
    if (coalescer->deadlines.count == 0)
        return;

    double time = control_now(coalescer->origin->control);
    struct coalesced_send *send;

    while ((send = heap_peek(&coalescer->deadlines)) != NULL && send->deadline <= time) {
        heap_pop(&coalescer->deadlines);
        if (send->parts != NULL && can_linger_on(coalescer, send)) {
            send->deadline = time + send->linger;
            heap_push(&coalescer->deadlines, send);
            continue;
        }
        if (send->parts != NULL)
            release(coalescer, send);
        free(send);
    }
}

void coalesce_release_all(struct coalescer *coalescer)
{
    struct coalesced_send *send, *next;

    HASH_ITER (hh, coalescer->sends, send, next)
        release(coalescer, send);
}

void coalescer_destroy(struct coalescer *coalescer)
{
    while (coalescer->deadlines.count > 0)
        free(heap_pop(&coalescer->deadlines));
    heap_destroy(&coalescer->deadlines);
}
