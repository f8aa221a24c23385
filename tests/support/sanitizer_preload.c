/* Preloaded under the sanitizers, to show them what uninstrumented libraries do. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

enum {
    WITNESSES = 1021 /* a prime, since handles are aligned */
};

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

/* libstarpu calls this under that spin lock as it drops each reference to a handle, and the last
 * frees the data. A mutex that is picked by the handle repeats the lock's order. */
int _starpu_notify_data_dependencies(void *handle);
int _starpu_notify_data_dependencies(void *handle)
{
    static pthread_mutex_t witnesses[WITNESSES]; /* zeroes are glibc's initialiser */
    pthread_mutex_t *witness = &witnesses[(uintptr_t)handle % WITNESSES];

    pthread_mutex_lock(witness);
    pthread_mutex_unlock(witness);
    return ((int (*)(void *))dlsym(RTLD_NEXT, __func__))(handle);
}
