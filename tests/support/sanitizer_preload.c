/* Preloaded under the sanitizers, to show them what uninstrumented libraries do. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

/* Open MPI unloads its plugins, and what they leak would then have no owner. */
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

/* libstarpu orders a handle's end after the last use of its mutex with an inline spin lock. Taking
 * the mutex once more makes that order visible; our own mutexes get no such help. */
int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    int (*next)(pthread_mutex_t *) = (int (*)(pthread_mutex_t *))dlsym(RTLD_NEXT, __func__);
    Dl_info caller;

    if (dladdr(__builtin_return_address(0), &caller) != 0 &&
        strstr(caller.dli_fname, "/libstarpu-") != NULL && pthread_mutex_trylock(mutex) == 0)
        pthread_mutex_unlock(mutex);
    return next(mutex);
}
