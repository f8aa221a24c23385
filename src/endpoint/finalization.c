#include "endpoint/finalization.h"

#include <dlfcn.h>
#include <pthread.h>

#include <utlist.h>

#include "link/mpi_check.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct finalization *expected;

/* MPI_Finalize() deletes the attributes of MPI_COMM_SELF first, the newest first. */
static void call_at_finalize(MPI_Comm_delete_attr_function *function, void *value, int *key)
{
    CHECK_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, function, key, NULL));
    CHECK_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, *key, value));
}

static int run_close(MPI_Comm comm, int key, void *value, void *unused)
{
    struct finalization *finalization = value;

    (void)comm, (void)key, (void)unused;
    CHECK_MPI(MPI_Comm_free_keyval(&finalization->key));
    completion_run(finalization->close);
    return MPI_SUCCESS;
}

void finalization_expect(struct finalization *finalization, struct progress *progress,
                         struct completion close)
{
    *finalization = (struct finalization){ .progress = progress, .close = close };
    call_at_finalize(run_close, finalization, &finalization->key);
    pthread_mutex_lock(&lock);
    LL_PREPEND(expected, finalization);
    pthread_mutex_unlock(&lock);
}

void finalization_cancel(struct finalization *finalization)
{
    pthread_mutex_lock(&lock);
    LL_DELETE(expected, finalization);
    pthread_mutex_unlock(&lock);
    if (finalization->key != MPI_KEYVAL_INVALID)
        CHECK_MPI(MPI_Comm_delete_attr(MPI_COMM_SELF, finalization->key));
}

#ifdef MPICH_VERSION
static bool paused; /* the finalising thread's */

static void set_paused(bool pause)
{
    if (paused == pause)
        return;
    paused = pause;
    for (struct finalization *each = expected; each != NULL; each = each->next)
        progress_set_paused(each->progress, pause);
}

/* Before the program's own destructors, which may wait for transfers. */
static int resume(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)value, (void)unused;
    CHECK_MPI(MPI_Comm_free_keyval(&key));
    set_paused(false);
    return MPI_SUCCESS;
}

/*
 * MPICH turns its locks off before it deletes the attributes. A thread that is inside MPI just then
 * never gives back the one that it holds, and MPICH aborts. So ours wait outside for that moment.
 */
int MPI_Finalize(void)
{
    int (*next)(void) = (int (*)(void))dlsym(RTLD_NEXT, __func__); /* NULL if MPI came first */
    int key;

    if (expected == NULL)
        return next != NULL ? next() : PMPI_Finalize();
    set_paused(true);
    call_at_finalize(resume, NULL, &key);

    /* Past any profiler, which might wait for ranks that wait for us to relay. */
    int code = PMPI_Finalize();

    set_paused(false); /* an open session puts off the deletion */
    return code;
}
#endif
