#include "starpu/request_counters.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t caught_up = PTHREAD_COND_INITIALIZER;
static uint64_t totals[REQUEST_COUNTERS];
static unsigned waiters;

static bool has_caught_up(enum request_counter total)
{
    enum request_counter leader =
        total == REQUESTS_FOREIGN_FINISHED ? REQUESTS_FOREIGN_STARTED : REQUESTS_POSTED;

    return total != leader && totals[total] == totals[leader];
}

void request_counter_add(enum request_counter total, uint64_t requests)
{
    pthread_mutex_lock(&lock);
    totals[total] += requests;
    if (has_caught_up(total))
        pthread_cond_broadcast(&caught_up);
    pthread_mutex_unlock(&lock);
}

uint64_t request_counter_read(enum request_counter total)
{
    pthread_mutex_lock(&lock);
    uint64_t value = totals[total];
    pthread_mutex_unlock(&lock);
    return value;
}

uint64_t request_counter_await(enum request_counter total)
{
    pthread_mutex_lock(&lock);
    waiters++;
    while (!has_caught_up(total))
        pthread_cond_wait(&caught_up, &lock);
    waiters--;
    uint64_t value = totals[total];
    pthread_mutex_unlock(&lock);
    return value;
}

bool request_counter_has_waiters(void)
{
    pthread_mutex_lock(&lock);
    bool has_waiters = waiters > 0;
    pthread_mutex_unlock(&lock);
    return has_waiters;
}
