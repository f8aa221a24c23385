#include "starpu/interest.h"

#include "starpu/request_counters.h"
#include "starpu/seam/seam.h"
#include "util/monotonic.h"

enum {
    STANDSTILL = 3 /* seconds, a little less than pass before a wide search */
};

/* The transfer has acquired its handle, so any access that is queued there came later, and waits.
 * One that holds a lock is taken to be such an access. */
static bool is_wanted(starpu_data_handle_t handle)
{
    bool is_wanted = true;

    if (starpu_pthread_mutex_trylock(&handle->sequential_consistency_mutex) != 0)
        return true;
    if (_starpu_spin_trylock(&handle->header_lock) == 0) {
        is_wanted = handle->last_sync_task != NULL || handle->busy_waiting ||
                    handle->lazy_unregister || handle->arbiter != NULL ||
                    !_starpu_data_requester_prio_list_empty(&handle->req_list);
        _starpu_spin_unlock(&handle->header_lock);
    }
    starpu_pthread_mutex_unlock(&handle->sequential_consistency_mutex);
    return is_wanted;
}

static enum interest_level ask(const void *argument)
{
    const struct _starpu_mpi_req_backend *transfer = argument;
    bool has_callback = false;

    for (unsigned i = 0; i < transfer->member_count; i++) {
        if (latch_is_awaited(&transfer->members[i]->backend->completed))
            return INTEREST_CERTAIN;
        has_callback |= transfer->members[i]->callback != NULL;
    }
    return has_callback || request_counter_has_waiters() ||
                   is_wanted(transfer->request->data_handle)
               ? INTEREST_POSSIBLE
               : INTEREST_NONE;
}

struct interest interest_in_transfer(const struct _starpu_mpi_req_backend *transfer)
{
    return (struct interest){ ask, transfer };
}

static bool waits_for_outsiders(void *unused)
{
    (void)unused;
    return request_counter_read(REQUESTS_FOREIGN_STARTED) !=
           request_counter_read(REQUESTS_FOREIGN_FINISHED);
}

/* A task counts as ready until it has run. One that runs for long may itself be waiting. */
static enum engine_work work(void *unused)
{
    static int last_ready, last_submitted;
    static int64_t changed_at;
    int ready = starpu_task_nready(), submitted = starpu_task_nsubmitted();
    int64_t now = monotonic_nanoseconds();

    (void)unused;
    if (ready != last_ready || submitted != last_submitted)
        changed_at = now;
    last_ready = ready;
    last_submitted = submitted;
    if (ready == 0)
        return ENGINE_IDLE;
    return now - changed_at < STANDSTILL * (int64_t)SECOND ? ENGINE_WORKS : ENGINE_STANDS_STILL;
}

const struct engine_program interest_program = { waits_for_outsiders, work, NULL };
