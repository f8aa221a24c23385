#include "endpoint/finalization.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include <utlist.h>

#include "endpoint/roster.h"
#include "link/mpi_check.h"
#include "util/memory.h"

struct finalization {
    struct roster_entry entry;
    struct progress *progress;
    bool is_open;
    bool has_attribute; /* which then owns this, and may outlive the endpoint */
    struct finalization *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct finalization *expected;

/* MPI_Finalize() deletes the attributes of MPI_COMM_SELF first, the newest first. */
static void call_at_finalize(MPI_Comm_delete_attr_function *function, void *value)
{
    int key;

    CHECK_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, function, &key, NULL));
    CHECK_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, key, value));
}

/* Earlier endpoints stay open, for the destructors that the program has set since they opened. */
static int close_with_later_ones(MPI_Comm comm, int key, void *value, void *unused)
{
    struct finalization *finalization = value;

    (void)comm, (void)unused;
    CHECK_MPI(MPI_Comm_free_keyval(&key));
    while (finalization->is_open)
        completion_run(roster_last()->close);
    free(finalization);
    return MPI_SUCCESS;
}

/* After all that are open on any of its ranks. Where the first rank keeps it breaks a tie. */
static void agree_on_order(struct roster_entry *entry, MPI_Comm comm)
{
    int rank, world_rank;

    CHECK_MPI(MPI_Comm_rank(comm, &rank));
    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &world_rank));
    entry->order[0] = roster_highest() + 1;
    entry->order[1] = rank == 0 ? world_rank : INT64_MIN;
    entry->order[2] = rank == 0 ? (intptr_t)entry : INT64_MIN;
    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, entry->order, ORDER_WORDS, MPI_INT64_T, MPI_MAX, comm));
}

static struct finalization *create(struct progress *progress, struct completion close)
{
    struct finalization *finalization = allocate(sizeof(*finalization));

    *finalization =
        (struct finalization){ .entry.close = close, .progress = progress, .is_open = true };
    return finalization;
}

static struct finalization *enter(struct finalization *finalization)
{
    roster_add(&finalization->entry);
    pthread_mutex_lock(&lock);
    LL_PREPEND(expected, finalization);
    pthread_mutex_unlock(&lock);
    return finalization;
}

struct finalization *finalization_expect(MPI_Comm comm, struct progress *progress,
                                         struct completion close)
{
    struct finalization *finalization = create(progress, close);

    agree_on_order(&finalization->entry, comm);
    finalization->has_attribute = true;
    call_at_finalize(close_with_later_ones, finalization);
    return enter(finalization);
}

static int close_all(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)value, (void)unused;
    CHECK_MPI(MPI_Comm_free_keyval(&key));
    for (struct roster_entry *last; (last = roster_last()) != NULL;)
        completion_run(last->close);
    return MPI_SUCCESS;
}

/* A context's order starts at 1. */
struct finalization *finalization_expect_last(struct progress *progress, struct completion close)
{
    static _Atomic int64_t runs;
    struct finalization *finalization = create(progress, close);
    int64_t earlier_runs = runs++;

    finalization->entry.order[1] = -earlier_runs;
    if (earlier_runs == 0)
        call_at_finalize(close_all, NULL);
    return enter(finalization);
}

/* The attribute stays. This may be a destructor of the program's, and Open MPI cannot bear losing
 * an attribute that it is about to delete. */
void finalization_cancel(struct finalization *finalization)
{
    pthread_mutex_lock(&lock);
    LL_DELETE(expected, finalization);
    pthread_mutex_unlock(&lock);
    roster_remove(&finalization->entry);
    if (finalization->has_attribute)
        finalization->is_open = false;
    else
        free(finalization);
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

    if (expected == NULL)
        return next != NULL ? next() : PMPI_Finalize();
    set_paused(true);
    call_at_finalize(resume, NULL);

    /* Past any profiler, which might wait for ranks that wait for us to relay. */
    int code = PMPI_Finalize();

    set_paused(false); /* an open session puts off the deletion */
    return code;
}
#endif
