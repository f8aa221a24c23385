#include "util/latch.h"

void latch_init(struct latch *latch)
{
    pthread_mutex_init(&latch->lock, NULL);
    pthread_cond_init(&latch->opened, NULL);
    latch->open = latch->is_awaited = false;
}

void latch_destroy(struct latch *latch)
{
    pthread_cond_destroy(&latch->opened);
    pthread_mutex_destroy(&latch->lock);
}

void latch_open(struct latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    latch->open = true;
    pthread_cond_broadcast(&latch->opened);
    pthread_mutex_unlock(&latch->lock);
}

bool latch_is_open(struct latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    bool open = latch->open;
    pthread_mutex_unlock(&latch->lock);
    return open;
}

bool latch_count_while_closed(struct latch *latch, atomic_uint *counter)
{
    pthread_mutex_lock(&latch->lock);
    bool closed = !latch->open;

    latch->is_awaited = true;
    if (closed)
        ++*counter;
    pthread_mutex_unlock(&latch->lock);
    return closed;
}

void latch_wait(struct latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    latch->is_awaited = true;
    while (!latch->open)
        pthread_cond_wait(&latch->opened, &latch->lock);
    pthread_mutex_unlock(&latch->lock);
}

bool latch_is_awaited(struct latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    bool is_awaited = latch->is_awaited;
    pthread_mutex_unlock(&latch->lock);
    return is_awaited;
}
