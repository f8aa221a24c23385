#include "engine/draft.h"

#include <stdlib.h>

#include <utlist.h>

#include "engine/origin.h"
#include "engine/scheduler.h"
#include "engine/wire.h"
#include "util/hash.h"
#include "util/memory.h"

static const double linger_share = 1.0 / 32, longest_linger = 2e-3;

enum {
    MOST_LINGERS = 16,
    MOST_RECIPIENTS = 1 << 16,
};

struct draft_key {
    const void *identity;
    uint64_t channel;
};

struct claim_key {
    int64_t rank;
    uint64_t channel, tag;
};

/* One send in a draft. A later one with the same key must not leave before it. */
struct claim {
    struct claim_key key;
    int priority;
    struct completion done;
    struct draft *draft;
    struct claim *prev, *next;
    UT_hash_handle hh;
};

struct draft {
    struct draft_key key;
    struct engine_message message; /* the first, whose data stays valid until all complete */
    struct claim *claims;          /* NULL once it has been released */
    const struct claim *most_urgent;
    uint32_t count;
    double linger, deadline;
    int lingers;
    UT_hash_handle hh;
};

bool draft_is_due_before(const void *first, const void *second)
{
    return ((const struct draft *)first)->deadline < ((const struct draft *)second)->deadline;
}

static void complete_claims(void *claims)
{
    struct claim *claim, *next;

    DL_FOREACH_SAFE ((struct claim *)claims, claim, next) {
        completion_run(claim->done);
        free(claim);
    }
}

/* The draft itself stays in the heap until its deadline. */
static void release(struct engine *engine, struct draft *draft)
{
    log_set_subject((int)draft->claims->key.rank, draft->claims->key.tag);

    struct engine_recipient *recipients = allocate(draft->count * sizeof(*recipients));
    struct engine_message message = draft->message;
    struct claim *claim;

    message.recipients = recipients;
    message.recipient_count = 0;
    message.done = (struct completion){ complete_claims, draft->claims };
    DL_FOREACH (draft->claims, claim) {
        recipients[message.recipient_count++] =
            (struct engine_recipient){ (int)claim->key.rank, claim->priority, claim->key.tag };
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each claim is in the table */
        HASH_DEL(engine->claims, claim);
    }
    draft->claims = NULL;
    HASH_DEL(engine->drafts, draft);
    origin_send(engine, &message);
    free(recipients);
}

static struct claim_key claim_key_of(const struct engine_message *message, uint32_t index)
{
    return (struct claim_key){ message->recipients[index].rank, message->channel,
                               message->recipients[index].tag };
}

static void release_predecessors(struct engine *engine, const struct engine_message *message)
{
    for (uint32_t i = 0; i < message->recipient_count && engine->claims != NULL; i++) {
        struct claim_key key = claim_key_of(message, i);
        struct claim *claim;

        HASH_FIND(hh, engine->claims, &key, sizeof(key), claim);
        if (claim != NULL)
            release(engine, claim->draft);
    }
}

static struct draft *open_draft(struct engine *engine, const struct engine_message *message)
{
    const struct pipe *pipe = engine_peer(engine, message->recipients[0].rank)->pipe;
    double linger = linger_share * (double)message->length / gauge_model(&pipe->gauge).bandwidth;
    struct draft *draft = allocate(sizeof(*draft));

    *draft = (struct draft){ .key = { message->identity, message->channel },
                             .message = *message,
                             .linger = linger < longest_linger ? linger : longest_linger };
    draft->deadline = engine->link->now(engine->link) + draft->linger;
    HASH_ADD(hh, engine->drafts, key, sizeof(draft->key), draft);
    heap_push(&engine->deadlines, draft);
    return draft;
}

static void join(struct engine *engine, struct draft *draft, const struct engine_message *message)
{
    for (uint32_t i = 0; i < message->recipient_count; i++) {
        struct claim *claim = allocate(sizeof(*claim));

        *claim = (struct claim){ .key = claim_key_of(message, i),
                                 .priority = message->recipients[i].priority,
                                 .done = i == 0 ? message->done : (struct completion){ 0 },
                                 .draft = draft };
        HASH_ADD(hh, engine->claims, key, sizeof(claim->key), claim);
        DL_APPEND(draft->claims, claim);
        if (draft->count++ == 0 || claim->priority > draft->most_urgent->priority)
            draft->most_urgent = claim;
    }
}

static bool is_worth_gathering(const struct engine *engine, const struct engine_message *message)
{
    return message->identity != NULL && !message->synchronous && engine->peers_listen &&
           engine->link->size > 2 && message->length > WIRE_INLINE_LIMIT &&
           message->wish.tree != RAMIFY_TREE_FLAT && message->recipient_count > 0 &&
           message->recipient_count < MOST_RECIPIENTS;
}

/* A message with several recipients has been gathered already, and does not linger. */
void engine_send(struct engine *engine, const struct engine_message *message)
{
    struct draft_key key = { message->identity, message->channel };
    struct draft *draft;

    if (message->recipient_count > 0)
        log_set_subject(message->recipients->rank, message->recipients->tag);
    release_predecessors(engine, message);
    if (!is_worth_gathering(engine, message)) {
        origin_send(engine, message);
        return;
    }
    HASH_FIND(hh, engine->drafts, &key, sizeof(key), draft);
    if (draft == NULL && message->recipient_count > 1) {
        origin_send(engine, message);
        return;
    }
    if (draft == NULL)
        draft = open_draft(engine, message);
    join(engine, draft, message);
    if (message->recipient_count > 1 || draft->count >= MOST_RECIPIENTS)
        release(engine, draft);
}

static bool can_linger_on(struct engine *engine, struct draft *draft)
{
    return ++draft->lingers < MOST_LINGERS &&
           scheduler_would_queue(engine_peer(engine, (int)draft->most_urgent->key.rank),
                                 draft->most_urgent->priority);
}

void drafts_release_due(struct engine *engine)
{
    if (engine->deadlines.count == 0)
        return;

    double now = engine->link->now(engine->link);
    struct draft *draft;

    while ((draft = heap_peek(&engine->deadlines)) != NULL && draft->deadline <= now) {
        heap_pop(&engine->deadlines);
        if (draft->claims != NULL && can_linger_on(engine, draft)) {
            draft->deadline = now + draft->linger;
            heap_push(&engine->deadlines, draft);
            continue;
        }
        if (draft->claims != NULL)
            release(engine, draft);
        free(draft);
    }
}

void drafts_release_all(struct engine *engine)
{
    while (engine->drafts != NULL)
        release(engine, engine->drafts);
}

void drafts_destroy(struct engine *engine)
{
    while (engine->deadlines.count > 0)
        free(heap_pop(&engine->deadlines));
    heap_destroy(&engine->deadlines);
}

void engine_flush(struct engine *engine, const bool listeners[], struct completion done)
{
    drafts_release_all(engine);
    origin_flush(engine, listeners, done);
}
