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

/* On an open channel, all origins share a queue. */
static struct match_key key_of(int origin, uint64_t channel, uint64_t tag)
{
    return (struct match_key){ channel >= ENGINE_FIRST_OPEN_CHANNEL ? ENGINE_ANYONE : origin,
                               channel, tag };
}

static struct match_queue *queue_of_receive(struct match *match,
                                            const struct engine_receive *receive)
{
    return queue_of(match, key_of(receive->origin, receive->channel, receive->tag));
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
    wait_end(match->waits, &receive->wait);
    drop_if_empty(match, queue);
}

struct engine_receive *match_take_posted(struct match *match, const struct envelope *envelope,
                                         uint64_t tag)
{
    struct match_key key = { envelope->origin, envelope->channel, tag };
    struct match_queue *queue;

    if (envelope->channel >= ENGINE_FIRST_OPEN_CHANNEL && match->acceptor != NULL)
        return match->acceptor(match->acceptor_argument, envelope->origin, envelope->channel, tag,
                               envelope->length);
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
    struct match_queue *queue = queue_of(match, key_of(envelope->origin, envelope->channel, tag));

    DL_APPEND(queue->messages, message);
}

static struct unexpected *take_message(struct match *match, struct match_queue *queue)
{
    struct unexpected *message = queue->messages;

    DL_DELETE(queue->messages, message);
    drop_if_empty(match, queue);
    return message;
}

struct unexpected *match_post(struct match *match, struct engine_receive *receive)
{
    struct match_queue *queue = queue_of_receive(match, receive);

    if (queue->messages == NULL) {
        DL_APPEND(queue->receives, receive);
        wait_begin(match->waits, &receive->wait, receive->origin, receive->interest);
        return NULL;
    }
    receive->prev = NULL;
    return take_message(match, queue);
}

struct unexpected *match_take_put_off(struct match *match, uint64_t channel, uint64_t tag)
{
    struct match_key key = key_of(ENGINE_ANYONE, channel, tag);
    struct match_queue *queue;

    HASH_FIND(hh, match->queues, &key, sizeof(key), queue);
    return queue != NULL && queue->messages != NULL ? take_message(match, queue) : NULL;
}

bool match_cancel(struct match *match, struct engine_receive *receive)
{
    if (receive->prev == NULL)
        return false;
    remove_receive(match, queue_of_receive(match, receive), receive);
    return true;
}

struct engine_receive *match_cancel_all(struct match *match)
{
    struct engine_receive *receives = NULL, *receive;

    for (struct match_queue *queue = match->queues; queue != NULL; queue = queue->hh.next) {
        DL_CONCAT(receives, queue->receives);
        queue->receives = NULL;
    }
    DL_FOREACH (receives, receive)
        wait_end(match->waits, &receive->wait);
    return receives;
}
