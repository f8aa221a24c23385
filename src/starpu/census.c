#include "starpu/census.h"

#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t caught_up = PTHREAD_COND_INITIALIZER;
static uint64_t totals[CENSUS_COUNT];

static bool has_caught_up(enum census total)
{
    enum census leader = total == CENSUS_FOREIGN_FINISHED ? CENSUS_FOREIGN_STARTED : CENSUS_POSTED;

    return total != leader && totals[total] == totals[leader];
}

void census_add(enum census total, uint64_t requests)
{
    pthread_mutex_lock(&lock);
    totals[total] += requests;
    if (has_caught_up(total))
        pthread_cond_broadcast(&caught_up);
    pthread_mutex_unlock(&lock);
}

uint64_t census_read(enum census total)
{
    pthread_mutex_lock(&lock);
    uint64_t value = totals[total];
    pthread_mutex_unlock(&lock);
    return value;
}

uint64_t census_await(enum census total)
{
    pthread_mutex_lock(&lock);
    while (!has_caught_up(total))
        pthread_cond_wait(&caught_up, &lock);
    uint64_t value = totals[total];
    pthread_mutex_unlock(&lock);
    return value;
}
