#include "engine/match.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/memory.h"

struct match_key {
    int64_t origin;
    uint64_t channel, tag;
};

/* Holds arrivals or receives, never both. */
struct queue {
    struct match_key key;
    struct arrival *arrivals;
    struct engine_receive *receives;
    UT_hash_handle hh;
};

static struct queue *queue_of(struct engine *engine, struct match_key key)
{
    struct queue *queue;

    HASH_FIND(hh, engine->queues, &key, sizeof(key), queue);
    if (queue == NULL) {
        queue = allocate(sizeof(*queue));
        *queue = (struct queue){ .key = key };
        HASH_ADD(hh, engine->queues, key, sizeof(key), queue);
    }
    return queue;
}

static struct queue *queue_of_receive(struct engine *engine, const struct engine_receive *receive)
{
    return queue_of(engine, (struct match_key){ receive->origin, receive->channel, receive->tag });
}

static bool is_empty(const struct queue *queue)
{
    return queue->arrivals == NULL && queue->receives == NULL;
}

static void drop(struct engine *engine, struct queue *queue)
{
    HASH_DEL(engine->queues, queue); /* NOLINT(clang-analyzer-unix.Malloc): the head moves on */
    free(queue);
}

/* The queue emptied last stays: its tag may well come again, and the table need not be rebuilt. */
static void drop_if_empty(struct engine *engine, struct queue *queue)
{
    struct queue *previous = engine->last_emptied;

    if (!is_empty(queue) || queue == previous)
        return;
    engine->last_emptied = queue;
    if (previous != NULL && is_empty(previous))
        drop(engine, previous);
}

/* A receive is in a queue exactly while its `prev` is set. */
static void remove_receive(struct engine *engine, struct queue *queue,
                           struct engine_receive *receive)
{
    DL_DELETE(queue->receives, receive);
    receive->prev = NULL;
    drop_if_empty(engine, queue);
}

static struct arrival *take_arrival(struct engine *engine, struct queue *queue)
{
    struct arrival *arrival = queue->arrivals;

    DL_DELETE(queue->arrivals, arrival);
    drop_if_empty(engine, queue);
    return arrival;
}

void engine_accept(struct engine *engine, engine_acceptor *acceptor, void *argument)
{
    engine->acceptor = acceptor;
    engine->acceptor_argument = argument;
}

static struct engine_receive *take_receive(struct engine *engine, const struct envelope *envelope,
                                           uint64_t tag)
{
    struct match_key key = { envelope->origin, envelope->channel, tag };
    struct queue *queue;

    if (envelope->channel == ENGINE_OPEN_CHANNEL && engine->acceptor != NULL)
        return engine->acceptor(engine->acceptor_argument, envelope->origin, envelope->length);
    HASH_FIND(hh, engine->queues, &key, sizeof(key), queue);
    if (queue == NULL || queue->receives == NULL)
        return NULL;

    struct engine_receive *receive = queue->receives;

    remove_receive(engine, queue, receive);
    return receive;
}

bool match_arrival(struct arrival *arrival)
{
    struct match_key key = { arrival->envelope.origin, arrival->envelope.channel, arrival->tag };
    struct engine_receive *receive =
        take_receive(arrival->engine, &arrival->envelope, arrival->tag);

    if (receive != NULL) {
        arrival_deliver(arrival, receive);
        return true;
    }

    struct queue *queue = queue_of(arrival->engine, key);

    DL_APPEND(queue->arrivals, arrival);
    return false;
}

bool match_header(struct engine *engine, const struct record *header)
{
    struct engine_receive *receive = take_receive(engine, &header->envelope, header->route->tag);

    if (receive != NULL)
        header_deliver(engine, header, receive);
    return receive != NULL;
}

void engine_receive(struct engine *engine, struct engine_receive *receive)
{
    log_set_subject(receive->origin, receive->tag);

    struct queue *queue = queue_of_receive(engine, receive);

    if (queue->arrivals == NULL) {
        DL_APPEND(queue->receives, receive);
        return;
    }
    receive->prev = NULL;
    arrival_deliver(take_arrival(engine, queue), receive);
}

bool engine_cancel(struct engine *engine, struct engine_receive *receive)
{
    if (receive->prev == NULL)
        return false;
    remove_receive(engine, queue_of_receive(engine, receive), receive);
    return true;
}

void match_report(const struct engine *engine, struct report *report)
{
    double now = engine->link->now(engine->link);

    for (const struct queue *queue = engine->queues; queue != NULL; queue = queue->hh.next)
        for (const struct arrival *arrival = queue->arrivals; arrival != NULL;
             arrival = arrival->next)
            arrival_report(
                arrival, now,
                arrival->standing == STANDING_DECLINED ? "declined: over RAMIFY_EARLY_LIMIT" : NULL,
                report);
}

void match_drop_unreceived(struct engine *engine)
{
    enum {
        MOST_NAMED = 10
    };
    uint64_t count = 0;
    struct queue *queue, *next_queue;
    struct arrival *arrival, *next;

    HASH_ITER (hh, engine->queues, queue, next_queue) {
        DL_FOREACH_SAFE (queue->arrivals, arrival, next) {
            if (++count <= MOST_NAMED)
                log_warning("nobody received the %" PRIu64
                            " bytes that rank %d sent with tag %" PRIu64,
                            arrival->envelope.length, arrival->envelope.origin, arrival->tag);
            arrival_destroy(arrival);
        }
        drop(engine, queue);
    }
    if (count > MOST_NAMED)
        log_warning("nobody received %" PRIu64 " further messages", count - MOST_NAMED);
}
