/* This also stands in for progress/thread.c. */
#include "simgrid/actor.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <simgrid/engine.h>
#include <utlist.h>

#include "progress/thread.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/monotonic.h"

/* Time passes only while all actors sleep, so a loop needs a pause that SimGrid can resolve. */
static const double shortest_pause = 1e-8;

struct task {
    void *(*run)(void *argument);
    void *argument;
};

/* An actor that waits on a condition. A wake-up is kept until its next wait. */
struct sleeper {
    starpu_sem_t wake;
    bool is_woken;
    struct sleeper *next;
};

static struct {
    starpu_pthread_t actor, program;
    starpu_sem_t has_task, has_finished;
    struct task task; /* without a function, the program has returned */

    struct sleeper sleeper;
    double watchful_seconds;
} rank;

struct local {
    struct local_key {
        const void *variable;
        intptr_t actor;
    } key;
    UT_hash_handle hh;
    max_align_t value[];
};

static struct local *locals;

static void *run_program(void *argument)
{
    const struct task *program = argument;

    program->run(program->argument);
    if (rank.task.run != NULL) /* it would poll for ever */
        log_fatal("the program has returned without starpu_mpi_shutdown()");
    starpu_sem_post(&rank.has_task);
    return NULL;
}

void actor_serve(void *(*program)(void *argument), void *argument)
{
    struct task task = { program, argument };

    rank.actor = starpu_pthread_self();
    starpu_sem_init(&rank.sleeper.wake, 0, 0);
    starpu_sem_init(&rank.has_task, 0, 0);
    starpu_sem_init(&rank.has_finished, 0, 0);
    starpu_pthread_create_on("main", &rank.program, NULL, run_program, &task, NULL);
    while (starpu_sem_wait(&rank.has_task) == 0 && rank.task.run != NULL) {
        rank.task.run(rank.task.argument);
        rank.task.run = NULL;
        starpu_sem_post(&rank.has_finished);
    }
    starpu_pthread_join(rank.program, NULL);
}

sg_host_t actor_program_host(void)
{
    return sg_actor_get_host(rank.program);
}

void thread_start_dedicated(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    *thread = rank.actor;
    rank.task = (struct task){ run, argument };
    starpu_sem_post(&rank.has_task);
}

void thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    starpu_pthread_create(thread, NULL, run, argument);
}

void thread_set_up(const char *name)
{
    (void)name;
}

void thread_init_condition(pthread_cond_t *condition)
{
    pthread_cond_init(condition, NULL);
}

int actor_join(starpu_pthread_t thread, void **unused)
{
    return thread == rank.actor ? starpu_sem_wait(&rank.has_finished)
                                : starpu_pthread_join(thread, unused);
}

static void wake(struct sleeper *sleeper)
{
    if (sleeper->is_woken)
        return;
    sleeper->is_woken = true;
    starpu_sem_post(&sleeper->wake);
}

void actor_wake_rank(void)
{
    wake(&rank.sleeper);
}

double actor_watchful_seconds(void)
{
    return rank.watchful_seconds;
}

int actor_wake_all(struct actor_condition *condition)
{
    for (struct sleeper *sleeper; (sleeper = condition->sleepers) != NULL; wake(sleeper))
        condition->sleepers = sleeper->next;
    return 0;
}

static struct sleeper *own_sleeper(void)
{
    static const struct sleeper fresh;
    struct sleeper *sleeper =
        starpu_pthread_self() == rank.actor ? &rank.sleeper : actor_local(&fresh, sizeof(fresh));

    if (sleeper->wake == NULL)
        starpu_sem_init(&sleeper->wake, 0, 0);
    return sleeper;
}

static double seconds_until(const struct timespec *deadline)
{
    double end = (double)deadline->tv_sec + (double)deadline->tv_nsec / SECOND;

    return fmax(end - simgrid_get_clock(), shortest_pause);
}

int actor_wait(struct actor_condition *condition, starpu_pthread_mutex_t *mutex,
               const struct timespec *deadline)
{
    struct sleeper *sleeper = own_sleeper();
    double start = simgrid_get_clock();

    LL_PREPEND(condition->sleepers, sleeper);
    starpu_pthread_mutex_unlock(mutex);

    bool is_late = sg_sem_acquire_timeout(sleeper->wake, deadline ? seconds_until(deadline) : -1);

    sleeper->is_woken &= is_late;
    if (condition->sleepers != NULL)
        LL_DELETE(condition->sleepers, sleeper);
    if (sleeper == &rank.sleeper)
        rank.watchful_seconds += simgrid_get_clock() - start;
    starpu_pthread_mutex_lock(mutex);
    return is_late ? ETIMEDOUT : 0;
}

int actor_yield(void)
{
    sg_actor_sleep_for(shortest_pause);
    return 0;
}

int actor_clock(clockid_t unused, struct timespec *now)
{
    (void)unused;
    *now = monotonic_deadline(llround(simgrid_get_clock() * SECOND));
    return 0;
}

void *actor_local(const void *variable, size_t size)
{
    struct local_key key = { variable, sg_actor_self_get_pid() };
    struct local *local;

    HASH_FIND(hh, locals, &key, sizeof(key), local);
    if (local == NULL) {
        local = allocate(sizeof(*local) + size);
        local->key = key;
        memcpy(local->value, variable, size);
        HASH_ADD(hh, locals, key, sizeof(key), local);
    }
    return local->value;
}
