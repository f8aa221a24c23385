/* The order in which segments leave: one for each class of links, over own sends and relaying. */
#ifndef RAMIFY_ENGINE_QUEUE_H
#define RAMIFY_ENGINE_QUEUE_H

#include "engine/window.h"
#include "util/heap.h"

/* Among equal priorities, older messages go first, and one message keeps to its schedule. */
struct queue_item {
    int peer, priority;
    uint64_t age_rank; /* lower for an older message */
    uint64_t round;
    uint32_t position;

    /* For an item that is no segment, and so needs only the rail. It also runs if the queue is
     * destroyed. */
    struct completion turn;
};

struct queue {
    struct window *window;
    struct heap ready[LINK_CLASSES];
    struct heap *parked;                 /* by rank: what found that peer's window closed */
    int served_priorities[LINK_CLASSES]; /* of the latest items to be popped */
};

bool queue_item_precedes(const void *first, const void *second);

void queue_init(struct queue *queue, struct window *window);
void queue_destroy(struct queue *queue);

void queue_push(struct queue *queue, struct queue_item *item);

/* Take the first item for which the windows are open, or return NULL. */
struct queue_item *queue_pop(struct queue *queue);

/* When a rail opens for which something waits, or INFINITY. */
double queue_next_due(const struct queue *queue);

/* Call it whenever the peer's window may have opened, and after serving an item. */
void queue_wake(struct queue *queue, int peer);

/* Whether something at least as urgent waits for the same rail or peer, or fills that rail. */
bool queue_has_precedent(const struct queue *queue, int peer, int priority);

#endif
