/* What the front end of StarPU 1.4 calls in its backend. */
#include "starpu/seam/seam.h"

#include "starpu/backend.h"
#include "starpu/comm/barrier.h"
#include "starpu/lifecycle.h"
#include "starpu/request.h"
#include "starpu/request_counters.h"
#include "starpu/seam/tags.h"

/* Tasks may post requests and callbacks may submit tasks, so go on until neither has. */
static int wait_for_all(MPI_Comm comm)
{
    uint64_t posted;

    (void)comm;
    backend_require_blocking_allowed("starpu_mpi_wait_for_all");
    do {
        posted = request_counter_await(REQUESTS_FINISHED);
        starpu_task_wait_for_all();
    } while (request_counter_read(REQUESTS_POSTED) != posted);
    if (backend.endpoint->relays && !backend.endpoint->closed)
        endpoint_fence(backend.endpoint, NULL, NULL);
    return 0;
}

static void fill_request(struct _starpu_mpi_req *request, int is_internal)
{
    (void)request, (void)is_internal;
}

struct _starpu_mpi_backend _mpi_backend = {
    ._starpu_mpi_backend_init = lifecycle_configure,
    ._starpu_mpi_backend_shutdown = tags_clear_all,
    ._starpu_mpi_backend_reserve_core = lifecycle_reserve_core,
    ._starpu_mpi_backend_request_init = request_init,
    ._starpu_mpi_backend_request_fill = fill_request,
    ._starpu_mpi_backend_request_destroy = request_destroy,
    ._starpu_mpi_backend_data_clear = tags_clear,
    ._starpu_mpi_backend_data_register = tags_register,
    ._starpu_mpi_backend_comm_register = lifecycle_register_comm,
    ._starpu_mpi_backend_progress_init = lifecycle_start,
    ._starpu_mpi_backend_progress_shutdown = lifecycle_stop,
    ._starpu_mpi_backend_barrier = barrier_plain,
    ._starpu_mpi_backend_wait_for_all = wait_for_all,
    ._starpu_mpi_backend_wait = request_wait,
    ._starpu_mpi_backend_test = request_test,
    ._starpu_mpi_backend_isend_size_func = request_never_called,
    ._starpu_mpi_backend_irecv_size_func = request_never_called,
};
