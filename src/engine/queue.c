#include "engine/queue.h"

#include <math.h>
#include <stdlib.h>

#include "util/memory.h"

bool queue_item_precedes(const void *first, const void *second)
{
    const struct queue_item *a = first, *b = second;

    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->age_rank != b->age_rank)
        return a->age_rank < b->age_rank;
    return a->round != b->round ? a->round < b->round : a->position < b->position;
}

static int ranks_of(const struct queue *queue)
{
    return queue->window->control->link->size;
}

void queue_init(struct queue *queue, struct window *window)
{
    *queue = (struct queue){ .window = window };
    queue->parked = allocate_zeroed((size_t)ranks_of(queue), sizeof(*queue->parked));
    for (int i = 0; i < LINK_CLASSES; i++)
        queue->ready[i].precedes = queue_item_precedes;
}

void queue_destroy(struct queue *queue)
{
    for (int peer = 0; peer < ranks_of(queue); peer++)
        if (queue->parked[peer].precedes != NULL)
            heap_destroy(&queue->parked[peer]);
    for (int i = 0; i < LINK_CLASSES; i++) {
        while (queue->ready[i].count > 0)
            completion_run(((struct queue_item *)heap_pop(&queue->ready[i]))->turn);
        heap_destroy(&queue->ready[i]);
    }
    free(queue->parked);
}

void queue_push(struct queue *queue, struct queue_item *item)
{
    heap_push(&queue->ready[window_class_of(queue->window, item->peer)], item);
}

/* The network goes first, because it takes longer. */
struct queue_item *queue_pop(struct queue *queue)
{
    for (int i = LINK_CLASSES - 1; i >= 0; i--)
        while (queue->ready[i].count > 0 &&
               window_rail_is_open(queue->window, (enum link_class)i)) {
            struct queue_item *item = heap_pop(&queue->ready[i]);

            if (item->turn.function != NULL)
                return item;
            if (window_peer_is_open(queue->window, item->peer, item->priority)) {
                queue->served_priorities[i] = item->priority;
                return item;
            }
            queue->parked[item->peer].precedes = queue_item_precedes;
            heap_push(&queue->parked[item->peer], item);
        }
    return NULL;
}

double queue_next_due(const struct queue *queue)
{
    double due = INFINITY;

    for (enum link_class i = 0; i < LINK_CLASSES; i++)
        if (queue->ready[i].count > 0)
            due = fmin(due, window_rail_opens_at(queue->window, i));
    return due;
}

/* One at a time: the next follows when this one has been served. */
void queue_wake(struct queue *queue, int peer)
{
    const struct queue_item *first = heap_peek(&queue->parked[peer]);

    if (first != NULL && window_peer_is_open(queue->window, peer, first->priority))
        queue_push(queue, heap_pop(&queue->parked[peer]));
}

static bool leads_with(const struct heap *heap, int priority)
{
    const struct queue_item *first = heap_peek(heap);

    return first != NULL && first->priority >= priority;
}

bool queue_has_precedent(const struct queue *queue, int peer, int priority)
{
    enum link_class link_class = window_class_of(queue->window, peer);

    return leads_with(&queue->ready[link_class], priority) ||
           leads_with(&queue->parked[peer], priority) ||
           (queue->served_priorities[link_class] >= priority &&
            !window_rail_is_open(queue->window, link_class));
}
