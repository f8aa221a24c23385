/* What the front end of StarPU 1.4 or master calls in its backend. */
#include "starpu/seam/seam.h"

#include "starpu/backend.h"
#include "starpu/comm/barrier.h"
#include "starpu/lifecycle.h"
#include "starpu/request.h"
#include "starpu/request_counters.h"
#include "starpu/seam/tags.h"
#include "starpu/simulated.h"

/* Tasks may post requests and callbacks may submit tasks, so go on until neither has. */
static int wait_for_requests_and_tasks(const char *caller, const unsigned *context)
{
    uint64_t posted;

    backend_require_blocking_allowed(caller);
    do {
        posted = request_counter_await(REQUESTS_FINISHED);
        if (context != NULL)
            starpu_task_wait_for_all_in_ctx(*context);
        else
            starpu_task_wait_for_all();
    } while (request_counter_read(REQUESTS_POSTED) != posted);
    if (backend.endpoint->relays && !backend.endpoint->closed)
        endpoint_fence(backend.endpoint, NULL, NULL);
    return 0;
}

static int wait_for_all(MPI_Comm comm)
{
    (void)comm;
    return wait_for_requests_and_tasks("starpu_mpi_wait_for_all", NULL);
}

#ifdef SEAM_HAS_CONTEXT_WAIT
static int wait_for_all_in_context(MPI_Comm comm, unsigned context)
{
    (void)comm;
    return wait_for_requests_and_tasks("starpu_mpi_wait_for_all_in_ctx", &context);
}
#endif

#ifdef SEAM_HAS_INTERNAL_COMM
static void fill_request(struct _starpu_mpi_req *request, int is_internal, starpu_mpi_comm comm)
{
    (void)request, (void)is_internal, (void)comm;
}
#else
static void fill_request(struct _starpu_mpi_req *request, int is_internal)
{
    (void)request, (void)is_internal;
}
#endif

#ifdef SEAM_HAS_EARLY_COUNT
int _starpu_mpi_get_early_data_nb(void); /* NOLINT: StarPU's declaration is no prototype */

static void read_early_count(void *count, struct completion done)
{
    *(int *)count = (int)backend.endpoint->counters.early_messages;
    completion_run(done);
}

int _starpu_mpi_get_early_data_nb(void)
{
    int count;

    progress_call(backend.progress, read_early_count, &count);
    return count;
}
#endif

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
#ifdef STARPU_SIMGRID
    ._starpu_mpi_backend_progress_init = simulated_run_program,
    ._starpu_mpi_backend_wait_for_initialization = simulated_start,
#else
    ._starpu_mpi_backend_progress_init = lifecycle_start,
#endif
    ._starpu_mpi_backend_progress_shutdown = lifecycle_stop,
    ._starpu_mpi_backend_barrier = barrier_plain,
    ._starpu_mpi_backend_wait_for_all = wait_for_all,
#ifdef SEAM_HAS_CONTEXT_WAIT
    ._starpu_mpi_backend_wait_for_all_in_ctx = wait_for_all_in_context,
#endif
    ._starpu_mpi_backend_wait = request_wait,
    ._starpu_mpi_backend_test = request_test,
    ._starpu_mpi_backend_isend_size_func = request_never_called,
    ._starpu_mpi_backend_irecv_size_func = request_never_called,
};
