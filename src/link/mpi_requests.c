#include "link/mpi_requests.h"

#include <stdlib.h>

#include "link/mpi_check.h"
#include "util/memory.h"

MPI_Request *mpi_requests_add(struct mpi_requests *set, struct completion done)
{
    if (set->count == set->capacity) {
        set->capacity = 2 * set->capacity + 16;
        set->requests = reallocate(set->requests, set->capacity, sizeof(MPI_Request));
        set->purposes = reallocate(set->purposes, set->capacity, sizeof(struct mpi_purpose));
        set->indices = reallocate(set->indices, set->capacity, sizeof(int));
        set->statuses = reallocate(set->statuses, set->capacity, sizeof(MPI_Status));
    }
    set->purposes[set->count] = (struct mpi_purpose){ .done = done, .subject = log_subject };
    return &set->requests[set->count++];
}

/* A null request has completed in the present poll, and its argument may have been used again. */
void mpi_requests_recall(struct mpi_requests *set, const void *argument, struct completion recalled)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->purposes[i].done.argument == argument && set->requests[i] != MPI_REQUEST_NULL) {
            set->purposes[i].recalled = recalled;
            CHECK_MPI(MPI_Cancel(&set->requests[i]));
        }
}

static void complete(struct mpi_purpose purpose, const MPI_Status *status)
{
    int is_recalled = false;

    log_subject = purpose.subject;
    if (purpose.recalled.function != NULL)
        CHECK_MPI(MPI_Test_cancelled(status, &is_recalled));
    completion_run(is_recalled ? purpose.recalled : purpose.done);
}

static void drop_completed(struct mpi_requests *set)
{
    size_t kept = 0;

    for (size_t i = 0; i < set->count; i++) {
        if (set->requests[i] == MPI_REQUEST_NULL)
            continue;
        set->requests[kept] = set->requests[i];
        set->purposes[kept++] = set->purposes[i];
    }
    set->count = kept;
}

bool mpi_requests_poll(struct mpi_requests *set)
{
    int completed = 0;

    if (set->count == 0)
        return false;

    int code =
        MPI_Testsome((int)set->count, set->requests, &completed, set->indices, set->statuses);

    for (int i = 0; code == MPI_ERR_IN_STATUS && i < completed; i++) {
        log_subject = set->purposes[set->indices[i]].subject;
        mpi_check(set->statuses[i].MPI_ERROR, "a transfer");
    }
    mpi_check(code, "MPI_Testsome");
    if (completed <= 0)
        return false;
    for (int i = 0; i < completed; i++) {
        set->status = &set->statuses[i];
        complete(set->purposes[set->indices[i]], set->status);
    }
    log_clear_subject();
    drop_completed(set);
    return true;
}

void mpi_requests_cancel(struct mpi_requests *set)
{
    for (; set->count > 0; set->count--) {
        MPI_Request *request = &set->requests[set->count - 1];

        CHECK_MPI(MPI_Cancel(request));
        CHECK_MPI(MPI_Wait(request, MPI_STATUS_IGNORE));
    }
}

void mpi_requests_destroy(struct mpi_requests *set)
{
    free(set->requests);
    free(set->purposes);
    free(set->indices);
    free(set->statuses);
}
