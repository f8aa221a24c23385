/* What the backend needs from StarPU 1.3. */
#include "starpu/seam/seam.h"

#include <limits.h>

#include <starpu_mpi_fxt.h>
#include <starpu_mpi_stats.h>

const bool seam_shutdown_is_local = false;

unsigned seam_node(const struct _starpu_mpi_req *request)
{
    (void)request;
    return STARPU_MAIN_RAM;
}

void seam_request_ready(struct _starpu_mpi_req *request)
{
    (void)request;
}

void seam_bag_ready(struct _starpu_mpi_coop_sends *bag)
{
    (void)bag;
}

bool seam_lacks_memory(const struct _starpu_mpi_req *request)
{
    (void)request;
    return false;
}

void seam_allocate(struct _starpu_mpi_req *request)
{
    (void)request;
}

void seam_avoid_throttle(starpu_data_handle_t handle)
{
    (void)handle;
}

/* The front end crashes on a send that cannot join the open bag, so close that bag first. */
void seam_before_joining(struct _starpu_mpi_req *request)
{
    struct _starpu_mpi_data *data = _starpu_mpi_data_get(request->data_handle);

    _starpu_spin_lock(&data->coop_lock);
    if (data->coop_sends != NULL) {
        const struct _starpu_mpi_req *member =
            _starpu_mpi_req_multilist_begin_coop_sends(&data->coop_sends->reqs);

        if (member->node_tag.node.comm != request->node_tag.node.comm ||
            member->sequential_consistency != request->sequential_consistency)
            data->coop_sends = NULL;
    }
    _starpu_spin_unlock(&data->coop_lock);
}

void seam_after_joining(starpu_data_handle_t handle, struct _starpu_mpi_req *request)
{
    (void)handle, (void)request;
}

starpu_data_handle_t seam_parent(starpu_data_handle_t handle)
{
    return handle->father_handle;
}

bool seam_layout(starpu_data_handle_t handle, const void *interface, struct layout *layout)
{
    (void)handle, (void)interface, (void)layout;
    return false;
}

bool seam_can_unpack(starpu_data_handle_t handle)
{
    return handle->ops->unpack_data != NULL;
}

void seam_unpack(starpu_data_handle_t handle, unsigned node, void *bytes, size_t length)
{
    handle->ops->unpack_data(handle, node, bytes, length);
}

void seam_count_bytes(MPI_Comm comm, unsigned node, int rank, int bytes)
{
    (void)node;
    _starpu_mpi_comm_amounts_inc(comm, (unsigned)rank, MPI_BYTE, bytes);
}

void seam_started(void)
{
}

#ifdef STARPU_USE_FXT

/* The row names no thread. If that thread readied a task, starpu_fxt_tool would show it in a
 * container that it never makes, and the trace would be invalid. */
void seam_trace_start(const struct trace_mark *mark)
{
    FUT_DO_PROBE3(_STARPU_MPI_FUT_START, mark->rank, mark->ranks, ULONG_MAX);
}

/* This version takes the probe's own time for the instant. */
void seam_trace_mark(const struct trace_mark *mark)
{
    _STARPU_MPI_TRACE_BARRIER(mark->rank, mark->ranks, mark->job_key);
}

void seam_trace_sent(const struct _starpu_mpi_req *request, bool is_shared)
{
    (void)is_shared;
    _STARPU_MPI_TRACE_ISEND_SUBMIT_END(request->node_tag.node.rank, request->node_tag.data_tag,
                                       starpu_data_get_size(request->data_handle),
                                       request->pre_sync_jobid);
}

void seam_trace_terminated(const struct _starpu_mpi_req *request)
{
    _STARPU_MPI_TRACE_TERMINATED(request, request->node_tag.node.rank, request->node_tag.data_tag);
}

#endif
