/* Preloaded under the sanitizers, to show them what uninstrumented libraries do. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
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

/* races.supp would hide MPI's locking with its copying, but for a tail call here and there. The
 * thread sanitizer must see a mutex always or never, so these calls all come from here. */
/* clang-format off */
#define RELAYS(name, parameters, arguments)                                       \
    int name parameters                                                           \
    {                                                                             \
        static __typeof__(name) *_Atomic next;                                    \
                                                                                  \
        if (next == NULL)                                                         \
            next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                   \
                                                                                  \
        volatile int result = next arguments; /* no tail call */                  \
                                                                                  \
        return result;                                                            \
    }

RELAYS(pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex))
RELAYS(pthread_mutex_trylock, (pthread_mutex_t *mutex), (mutex))
RELAYS(pthread_mutex_unlock, (pthread_mutex_t *mutex), (mutex))
RELAYS(pthread_cond_wait, (pthread_cond_t *cond, pthread_mutex_t *mutex), (cond, mutex))
RELAYS(pthread_cond_timedwait,
       (pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *abstime),
       (cond, mutex, abstime))
/* clang-format on */

static bool is_mpi_or_starpu(void *code)
{
    Dl_info place;

    return dladdr(code, &place) != 0 && (strstr(place.dli_fname, "/libstarpu-") != NULL ||
                                         strstr(place.dli_fname, "/libmpi.so") != NULL ||
                                         strstr(place.dli_fname, "/mca_") != NULL);
}

/* With inline spin locks, libstarpu orders a handle's end after the last use of its mutex, and Open
 * MPI a wait's. Taking the mutex once more makes that order visible; ours get no such help. */
int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    int (*next)(pthread_mutex_t *) = (int (*)(pthread_mutex_t *))dlsym(RTLD_NEXT, __func__);

    if (is_mpi_or_starpu(__builtin_return_address(0)) && pthread_mutex_trylock(mutex) == 0)
        pthread_mutex_unlock(mutex);
    return next(mutex);
}

/* libstarpu calls this under its spin lock as it drops each reference to a handle, and the last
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
