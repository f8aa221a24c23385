#include "endpoint/other_pollers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint watchers;
static _Atomic(const struct progress *) watched; /* the first, if MPI can tell */
static atomic_bool was_seen;

/* Open MPI runs this in each poll, on the thread that polls. It returns a number of events. */
static int note_poll(void)
{
    if (!progress_is_current(atomic_load_explicit(&watched, memory_order_relaxed)))
        atomic_store_explicit(&was_seen, true, memory_order_relaxed);
    return 0;
}

/* The functions are in a library of Open MPI's that programs do not link with themselves. */
static bool call_open_mpi(const char *name)
{
    int (*function)(int (*callback)(void)) = (__typeof__(function))dlsym(RTLD_DEFAULT, name);

    return function != NULL && function(note_poll) == 0;
}

void other_pollers_watch(const struct progress *progress)
{
    pthread_mutex_lock(&lock);
    if (watchers++ == 0 && call_open_mpi("opal_progress_register"))
        watched = progress;
    pthread_mutex_unlock(&lock);
}

void other_pollers_unwatch(void)
{
    pthread_mutex_lock(&lock);
    if (--watchers == 0 && atomic_exchange(&watched, NULL) != NULL)
        call_open_mpi("opal_progress_unregister");
    pthread_mutex_unlock(&lock);
}

bool other_pollers_were_seen(const struct progress *progress)
{
    return watched != progress || watchers > 1 || atomic_exchange(&was_seen, false);
}
