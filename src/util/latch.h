/* A one-time signal between threads. Whoever sees it open may destroy it at once. */
#ifndef RAMIFY_UTIL_LATCH_H
#define RAMIFY_UTIL_LATCH_H

#include <pthread.h>
#include <stdbool.h>

struct latch {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    bool open;
};

void latch_init(struct latch *latch);
void latch_destroy(struct latch *latch);
void latch_open(struct latch *latch);
bool latch_is_open(struct latch *latch);
void latch_wait(struct latch *latch);

#endif
