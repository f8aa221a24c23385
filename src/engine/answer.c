#include "engine/answer.h"

#include <stdlib.h>

#include "util/hash.h"
#include "util/memory.h"

/* Whichever is first, the wait or the answer. */
struct answer_entry {
    struct answer_key key;
    answer_handler *handler; /* NULL in an answer */
    void *argument;
    enum record_kind kind;
    struct answer answer;
    UT_hash_handle hh;
};

static void add(struct answers *answers, struct answer_entry value)
{
    struct answer_entry *entry = allocate(sizeof(*entry));

    *entry = value;
    HASH_ADD(hh, answers->table, key, sizeof(entry->key), entry);
}

static struct answer_entry take(struct answers *answers, struct answer_entry *entry)
{
    struct answer_entry value = *entry;

    HASH_DEL(answers->table, entry);
    free(entry);
    return value;
}

void answers_await(struct answers *answers, struct answer_key key, answer_handler *handler,
                   void *argument)
{
    struct answer_entry *entry;

    HASH_FIND(hh, answers->table, &key, sizeof(key), entry);
    if (entry == NULL || entry->handler != NULL) {
        add(answers, (struct answer_entry){ .key = key, .handler = handler, .argument = argument });
        return;
    }

    struct answer_entry early = take(answers, entry);

    handler(argument, early.kind, &early.answer);
}

void answers_turn_to_decline(struct answers *answers, struct answer_key key)
{
    struct answer_entry *entry;

    HASH_FIND(hh, answers->table, &key, sizeof(key), entry);
    if (entry != NULL)
        entry->kind = RECORD_DECLINE;
}

bool answers_take(struct answers *answers, int peer, const struct record *record)
{
    const struct answer *answer = &record->answer;
    bool is_report = record->kind == RECORD_SUBTREE;
    struct answer_key key = { answer->order, peer, answer->origin,
                              is_report ? ANSWER_OF_SUBTREE : answer->edge };
    struct answer_entry *entry;

    HASH_FIND(hh, answers->table, &key, sizeof(key), entry);
    if (entry == NULL && !is_report && answer->edge != EDGE_TREE) {
        add(answers, (struct answer_entry){ .key = key, .kind = record->kind, .answer = *answer });
        return true;
    }
    if (entry == NULL || entry->handler == NULL)
        return false;

    struct answer_entry wait = take(answers, entry);

    wait.handler(wait.argument, record->kind, answer);
    return true;
}
