#include "progress/thread.h"

#include <string.h>
#include <sys/prctl.h>

#include "util/log.h"
#include "util/monotonic.h"

/* Linux's usual 50 us would make the shortest nap five times as long. */
static const unsigned long timer_slack = 10UL * MICROSECOND;

void thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    int error = pthread_create(thread, NULL, run, argument);

    if (error != 0)
        log_fatal("cannot start the progress thread: %s", strerror(error));
}

void thread_start_dedicated(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    thread_start(thread, run, argument);
}

void thread_set_up(const char *name)
{
    pthread_setname_np(pthread_self(), name);
    prctl(PR_SET_TIMERSLACK, timer_slack);
}

void thread_init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;

    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}
