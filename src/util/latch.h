/* A one-time signal between threads. Whoever sees it open may destroy it at once. */
#ifndef RAMIFY_UTIL_LATCH_H
#define RAMIFY_UTIL_LATCH_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct latch {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    bool open, is_awaited;
};

void latch_init(struct latch *latch);
void latch_destroy(struct latch *latch);
void latch_open(struct latch *latch);
bool latch_is_open(struct latch *latch);

/* Add one to the counter, before the latch opens. Fails if it has opened. */
bool latch_count_while_closed(struct latch *latch, atomic_uint *counter);

void latch_wait(struct latch *latch);

/* Whether a thread has come to either of those two. */
bool latch_is_awaited(struct latch *latch);

#endif
