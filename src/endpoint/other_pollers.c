#include "endpoint/other_pollers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#include "progress/progress.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned watchers;
static atomic_bool mpi_tells;
static atomic_uint polls, endpoints_with_jobs;

/* Open MPI runs this in each poll, on the thread that polls. It returns a number of events. A count
 * that another thread overwrites has still changed. */
static int note_poll(void)
{
    if (!progress_is_any_current())
        atomic_store_explicit(&polls, atomic_load_explicit(&polls, memory_order_relaxed) + 1,
                              memory_order_relaxed);
    return 0;
}

/* The functions are in a library of Open MPI's that programs do not link with themselves. */
static bool call_open_mpi(const char *name)
{
    int (*function)(int (*callback)(void)) = (__typeof__(function))dlsym(RTLD_DEFAULT, name);

    return function != NULL && function(note_poll) == 0;
}

void other_pollers_watch(struct other_pollers *pollers)
{
    *pollers = (struct other_pollers){ .polls_seen = polls };
    pthread_mutex_lock(&lock);
    if (watchers++ == 0)
        mpi_tells = call_open_mpi("opal_progress_register");
    pthread_mutex_unlock(&lock);
}

void other_pollers_unwatch(struct other_pollers *pollers)
{
    endpoints_with_jobs -= pollers->has_jobs;
    pthread_mutex_lock(&lock);
    if (--watchers == 0 && mpi_tells)
        call_open_mpi("opal_progress_unregister");
    pthread_mutex_unlock(&lock);
}

bool other_pollers_were_seen(struct other_pollers *pollers, bool has_jobs)
{
    unsigned seen_before = pollers->polls_seen;

    endpoints_with_jobs += (unsigned)has_jobs - pollers->has_jobs;
    *pollers = (struct other_pollers){ polls, has_jobs };
    return !mpi_tells || pollers->polls_seen != seen_before || endpoints_with_jobs > has_jobs;
}
