#include "starpu/request.h"

#include "link/mpi_check.h"
#include "starpu/backend.h"
#include "starpu/comm/channel.h"
#include "starpu/exchange/handle_transfer.h"
#include "starpu/request_counters.h"
#include "starpu/seam/bag.h"
#include "util/log.h"
#include "util/memory.h"

void request_init(struct _starpu_mpi_req *request)
{
    request->backend = allocate_zeroed(1, sizeof(*request->backend));
    request->backend->request = request;
    request->backend->exchanged = handle_transfer_take_mark();
    latch_init(&request->backend->completed);
}

void request_destroy(struct _starpu_mpi_req *request)
{
    latch_destroy(&request->backend->completed);
    free(request->backend);
}

/* The front end only stores this, for a backend to call. */
void request_never_called(struct _starpu_mpi_req *request)
{
    log_fatal("StarPU called the function of its request %p, which it should leave to the backend",
              (void *)request);
}

void _starpu_mpi_req_willpost(struct _starpu_mpi_req *request)
{
    if (backend.progress == NULL)
        log_fatal("a transfer was posted while StarPU-MPI is not running");
    if (request->node_tag.node.comm != backend_initial_comm)
        channel_announce(request->node_tag.node.comm);
    request_counter_add(REQUESTS_POSTED, 1);
}

static void fill_status(const struct _starpu_mpi_req *request, size_t length)
{
    MPI_Status *status = &request->backend->status;

    status->MPI_SOURCE = request->node_tag.node.rank;
    status->MPI_TAG = (int)request->node_tag.data_tag;
    status->MPI_ERROR = MPI_SUCCESS;
    CHECK_MPI(MPI_Status_set_elements_x(status, MPI_BYTE, (MPI_Count)length));
    CHECK_MPI(MPI_Status_set_cancelled(status, 0));
}

void request_terminate(struct _starpu_mpi_req *request, size_t length)
{
    /* Before the release: after it, the program may be using MPI. */
    if (!request->detached)
        fill_status(request, length);
    bag_prepare_to_leave(request);
    progress_begin_callback(backend.progress);
    _starpu_mpi_release_req_data(request); /* which runs those of starpu_data_acquire_cb() */
    if (request->callback != NULL)
        request->callback(request->callback_arg);
    progress_end_callback(backend.progress);
    request->completed = 1;
    if (request->detached)
        _starpu_mpi_request_destroy(request);
    else
        latch_open(&request->backend->completed);
    request_counter_add(REQUESTS_FINISHED, 1);
}

/* A request may be tested after shutdown. */
static bool is_complete(struct _starpu_mpi_req *request)
{
    struct latch *completed = &request->backend->completed;

    return latch_is_open(completed) || progress_test(backend.progress, completed, false);
}

int request_test(starpu_mpi_req *public_request, int *flag, MPI_Status *status)
{
    struct _starpu_mpi_req *request = *public_request;

    *flag = request == NULL || is_complete(request);
    if (request == NULL || !*flag)
        return 0;
    if (status != MPI_STATUS_IGNORE)
        *status = request->backend->status;
    _starpu_mpi_request_destroy(request);
    *public_request = NULL;
    return 0;
}

int request_wait(starpu_mpi_req *public_request, MPI_Status *status)
{
    struct _starpu_mpi_req *request = *public_request;
    int completed;

    if (request != NULL && !latch_is_open(&request->backend->completed)) {
        backend_require_blocking_allowed("a blocking transfer or starpu_mpi_wait");
        progress_wait(backend.progress, &request->backend->completed);
    }
    return request_test(public_request, &completed, status);
}
