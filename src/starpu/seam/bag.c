#include "starpu/seam/bag.h"

#include <sched.h>

#include "starpu/request.h"

/* A send that joins a bag goes on using the bag and itself after the bag could have left. */
void __wrap__starpu_mpi_coop_send(starpu_data_handle_t handle, struct _starpu_mpi_req *request,
                                  enum starpu_data_access_mode mode, int sequential_consistency)
{
    request->backend->joining = true;
    seam_before_joining(request);
    __real__starpu_mpi_coop_send(handle, request, mode, sequential_consistency);
    seam_after_joining(handle, request);
    request->backend->joining = false;
}

void bag_prepare_to_leave(struct _starpu_mpi_req *request)
{
    while (request->backend->joining)
        sched_yield();
    if (request->coop_sends_head == NULL)
        return;

    /* The submitter of a write closes the bag, and then reads it holding only this mutex. */
    starpu_pthread_mutex_t *mutex = &request->data_handle->sequential_consistency_mutex;

    STARPU_PTHREAD_MUTEX_LOCK(mutex);
    STARPU_PTHREAD_MUTEX_UNLOCK(mutex);
}
