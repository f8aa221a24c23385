#include "starpu/idle.h"

#include <pthread.h>
#include <time.h>

#include <starpu.h>

#include "util/log.h"
#include "util/monotonic.h"
#include "util/platform.h"

/* StarPU may still run a hook after it has been deregistered. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct progress *helped;
static int hook = -1;

/* Returns whether the worker may block. */
static unsigned help(void *unused)
{
    (void)unused;
    if (pthread_mutex_trylock(&lock) != 0)
        return 1;

    bool advanced = helped != NULL && progress_help(helped);

    pthread_mutex_unlock(&lock);
    return !advanced;
}

static void set_helped(struct progress *progress)
{
    pthread_mutex_lock(&lock);
    helped = progress;
    pthread_mutex_unlock(&lock);
}

void idle_workers_enlist(struct progress *progress)
{
    set_helped(progress);
    hook = starpu_idle_hook_register(help, NULL);
    if (hook < 0)
        log_warning("idle workers will not advance transfers: StarPU has no idle hook left");
}

static unsigned nap(void *unused)
{
    (void)unused;
    nanosleep(&(struct timespec){ .tv_nsec = 500L * MICROSECOND }, NULL);
    return 1;
}

void idle_workers_calm(void)
{
    if (PLATFORM_RANK_IS_PROCESS && starpu_task_nsubmitted() == 0)
        hook = starpu_idle_hook_register(nap, NULL);
}

void idle_workers_dismiss(void)
{
    if (hook >= 0)
        starpu_idle_hook_deregister(hook);
    hook = -1;
    set_helped(NULL);
}
