#include "engine/match.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/hash.h"
#include "util/memory.h"

struct match_key {
    int64_t origin;
    uint64_t channel, tag;
};

/* Holds messages or receives, never both. */
struct match_queue {
    struct match_key key;
    struct unexpected *messages;
    struct engine_receive *receives;
    UT_hash_handle hh;
};

static struct match_queue *queue_of(struct match *match, struct match_key key)
{
    struct match_queue *queue;

    HASH_FIND(hh, match->queues, &key, sizeof(key), queue);
    if (queue == NULL) {
        queue = allocate(sizeof(*queue));
        *queue = (struct match_queue){ .key = key };
        HASH_ADD(hh, match->queues, key, sizeof(key), queue);
    }
    return queue;
}

static struct match_queue *queue_of_receive(struct match *match,
                                            const struct engine_receive *receive)
{
    return queue_of(match, (struct match_key){ receive->origin, receive->channel, receive->tag });
}

static bool is_empty(const struct match_queue *queue)
{
    return queue->messages == NULL && queue->receives == NULL;
}

static void drop(struct match *match, struct match_queue *queue)
{
    HASH_DEL(match->queues, queue); /* NOLINT(clang-analyzer-unix.Malloc): the head moves on */
    free(queue);
}

/* The queue emptied last stays: its tag may well come again, and the table need not be rebuilt. */
static void drop_if_empty(struct match *match, struct match_queue *queue)
{
    struct match_queue *previous = match->last_emptied;

    if (!is_empty(queue) || queue == previous)
        return;
    match->last_emptied = queue;
    if (previous != NULL && is_empty(previous))
        drop(match, previous);
}

void match_destroy(struct match *match)
{
    struct match_queue *queue, *next;

    HASH_ITER (hh, match->queues, queue, next)
        drop(match, queue);
}

/* A receive is in a queue exactly while its `prev` is set. */
static void remove_receive(struct match *match, struct match_queue *queue,
                           struct engine_receive *receive)
{
    DL_DELETE(queue->receives, receive);
    receive->prev = NULL;
    drop_if_empty(match, queue);
}

struct engine_receive *match_take_posted(struct match *match, const struct envelope *envelope,
                                         uint64_t tag)
{
    struct match_key key = { envelope->origin, envelope->channel, tag };
    struct match_queue *queue;

    if (envelope->channel == ENGINE_OPEN_CHANNEL && match->acceptor != NULL)
        return match->acceptor(match->acceptor_argument, envelope->origin, envelope->length);
    HASH_FIND(hh, match->queues, &key, sizeof(key), queue);
    if (queue == NULL || queue->receives == NULL)
        return NULL;

    struct engine_receive *receive = queue->receives;

    remove_receive(match, queue, receive);
    return receive;
}

void match_add_unexpected(struct match *match, const struct envelope *envelope, uint64_t tag,
                          struct unexpected *message)
{
    struct match_queue *queue =
        queue_of(match, (struct match_key){ envelope->origin, envelope->channel, tag });

    DL_APPEND(queue->messages, message);
}

struct unexpected *match_post(struct match *match, struct engine_receive *receive)
{
    struct match_queue *queue = queue_of_receive(match, receive);
    struct unexpected *message = queue->messages;

    if (message == NULL) {
        DL_APPEND(queue->receives, receive);
        return NULL;
    }
    receive->prev = NULL;
    DL_DELETE(queue->messages, message);
    drop_if_empty(match, queue);
    return message;
}

bool match_cancel(struct match *match, struct engine_receive *receive)
{
    if (receive->prev == NULL)
        return false;
    remove_receive(match, queue_of_receive(match, receive), receive);
    return true;
}
