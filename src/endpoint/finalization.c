#include "endpoint/finalization.h"

#include <pthread.h>
#include <stdlib.h>

#include "endpoint/roster.h"
#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "link/mpich_finalize.h"
#include "link/open_mpi_finalize.h"
#include "util/memory.h"

struct finalization {
    struct roster_entry entry;
    bool is_open;
    bool has_attribute; /* which then owns this, and may outlive the endpoint */
};

static void close_all(void)
{
    for (struct roster_entry *last; (last = roster_last()) != NULL;)
        completion_run(last->close);
}

static int last_destructor(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)value, (void)unused;
    CHECK_MPI(PMPI_Comm_free_keyval(&key));
    close_all();
    return MPI_SUCCESS;
}

/* MPI_Finalize() deletes the attributes of MPI_COMM_SELF first, the newest first. Past any
 * profiler, which may still be inside its MPI_Init(). */
void finalization_prepare(void)
{
    struct mpi_history *history = mpi_history();
    int key;

    pthread_mutex_lock(&history->lock);
    if (!history->finalization_is_prepared) {
        history->finalization_is_prepared = true;
        mpich_keep_locks_for_destructors();
        open_mpi_after_failed_destructor(close_all);
        CHECK_MPI(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_destructor, &key, NULL));
        CHECK_MPI(PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    }
    pthread_mutex_unlock(&history->lock);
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

struct finalization *finalization_expect(MPI_Comm comm, struct completion close)
{
    struct finalization *finalization = allocate(sizeof(*finalization));
    int key;

    *finalization =
        (struct finalization){ .entry.close = close, .is_open = true, .has_attribute = true };
    finalization_prepare();
    agree_on_order(&finalization->entry, comm);
    CHECK_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_with_later_ones, &key, NULL));
    CHECK_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, key, finalization));
    roster_add(&finalization->entry);
    return finalization;
}

/* A context's order starts at 1. */
struct finalization *finalization_expect_last(struct completion close)
{
    static _Atomic int64_t runs;
    struct finalization *finalization = allocate(sizeof(*finalization));

    *finalization = (struct finalization){ .entry = { .order = { 0, -runs++ }, .close = close } };
    finalization_prepare();
    roster_add(&finalization->entry);
    return finalization;
}

/* The attribute stays. This may be a destructor of the program's, and Open MPI cannot bear losing
 * an attribute that it is about to delete. */
void finalization_cancel(struct finalization *finalization)
{
    roster_remove(&finalization->entry);
    if (finalization->has_attribute)
        finalization->is_open = false;
    else
        free(finalization);
}
