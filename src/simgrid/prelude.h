/*
 * The compiler reads this before each of our files in a StarPU that is built for SimGrid. It puts
 * simulated threads, a simulated clock and tests that take no time in place of the real ones.
 */
#ifndef RAMIFY_SIMGRID_PRELUDE_H
#define RAMIFY_SIMGRID_PRELUDE_H

#include <pthread.h>
#include <sched.h>

#include "simgrid/actor.h"
#include "simgrid/requests.h"

/* As in util/platform.h. */
#define PLATFORM_IS_DEFINED
#define PLATFORM_RANK_IS_PROCESS 0
#define PLATFORM_THREADS_SHARE_MPI 0
#define PLATFORM_MPI_ENDS_NAPS 1
#define PLATFORM_WATCHFUL_SECONDS() actor_watchful_seconds()
#define PER_THREAD(variable) (*(__typeof__(variable) *)actor_local(&(variable), sizeof(variable)))

#undef PTHREAD_MUTEX_INITIALIZER
#undef PTHREAD_COND_INITIALIZER
#define PTHREAD_MUTEX_INITIALIZER STARPU_PTHREAD_MUTEX_INITIALIZER
#define PTHREAD_COND_INITIALIZER \
    {                            \
        NULL                     \
    }
#define pthread_t starpu_pthread_t
#define pthread_join actor_join
#define pthread_mutex_t starpu_pthread_mutex_t
#define pthread_mutex_init starpu_pthread_mutex_init
#define pthread_mutex_destroy starpu_pthread_mutex_destroy
#define pthread_mutex_lock starpu_pthread_mutex_lock
#define pthread_mutex_trylock starpu_pthread_mutex_trylock
#define pthread_mutex_unlock starpu_pthread_mutex_unlock
#define pthread_cond_t struct actor_condition
#define pthread_cond_init(condition, attributes) ((condition)->sleepers = NULL)
#define pthread_cond_destroy(condition) ((void)(condition))
#define pthread_cond_signal actor_wake_all
#define pthread_cond_broadcast actor_wake_all
#define pthread_cond_wait(condition, mutex) actor_wait(condition, mutex, NULL)
#define pthread_cond_timedwait actor_wait
#define sched_yield actor_yield

/* SMPI's own gives the real time to all actors but a rank's first. */
#undef clock_gettime
#define clock_gettime actor_clock
#undef nanosleep
#define nanosleep smpi_nanosleep

/* SMPI says MPI_THREAD_SINGLE. But the program makes no MPI calls of its own here, so the dedicated
 * thread may poll at any time, which is all that trees need. */
#define MPI_Query_thread(level) (*(level) = MPI_THREAD_MULTIPLE, MPI_SUCCESS)

/* requests.c puts these names in parentheses to reach SMPI's. */
#define MPI_Comm_dup_with_info(...) requests_make_private(__VA_ARGS__)
#define MPI_Isend(...) requests_send(__VA_ARGS__)
#define MPI_Irecv(...) requests_receive(__VA_ARGS__)
#define MPI_Ibarrier(...) requests_barrier(__VA_ARGS__)
#define MPI_Test(...) requests_test(__VA_ARGS__)
#define MPI_Testsome(...) requests_test_some(__VA_ARGS__)
#define MPI_Wait(...) requests_wait(__VA_ARGS__)
#define MPI_Cancel(...) requests_cancel(__VA_ARGS__)

#endif
