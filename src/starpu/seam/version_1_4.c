/* What the backend needs from StarPU 1.4 and master. */
#include "starpu/seam/seam.h"

#include <starpu_mpi_fxt.h>
#include <starpu_mpi_stats.h>

const bool seam_shutdown_is_local = true;

unsigned seam_node(const struct _starpu_mpi_req *request)
{
    return request->node;
}

/* Under STARPU_MPI_MEM_THROTTLE, submitters block until reservations are given back. */
void seam_request_ready(struct _starpu_mpi_req *request)
{
    if (request->reserved_size > 0)
        starpu_memory_deallocate(request->node, request->reserved_size);
    request->reserved_size = 0;
}

/* To acquire a starpu_data_dup_ro() may be to acquire its original. The front end then tells only
 * the member that asked, and the others would read and release a handle that nobody holds. */
void seam_bag_ready(struct _starpu_mpi_coop_sends *bag)
{
    starpu_data_handle_t acquired = bag->data_handle;

    for (unsigned i = 0; i < bag->n; i++)
        if (bag->reqs_array[i]->data_handle != bag->data_handle)
            acquired = bag->reqs_array[i]->data_handle;
    for (unsigned i = 0; acquired != bag->data_handle && i < bag->n; i++)
        bag->reqs_array[i]->data_handle = acquired;
}

bool seam_lacks_memory(const struct _starpu_mpi_req *request)
{
    return (int)request->node < 0;
}

void seam_allocate(struct _starpu_mpi_req *request)
{
#ifdef SEAM_HAS_LATE_ALLOCATION
    _starpu_mpi_irecv_allocate(request);
#else
    (void)request;
#endif
}

static void release_at_once(void *handle)
{
    starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE);
}

/* Only a handle's first write is throttled, and one on no node takes no memory. */
void seam_avoid_throttle(starpu_data_handle_t handle)
{
    if (_starpu_mpi_mem_throttle && !handle->initialized)
        starpu_data_acquire_on_node_cb(handle, STARPU_ACQUIRE_NO_NODE, STARPU_W, release_at_once,
                                       handle);
}

void seam_before_joining(struct _starpu_mpi_req *request)
{
    (void)request;
}

/* The front end often keeps an announced number of sends once it has been reached, and the next bag
 * would then wait for ever to reach it too. */
void seam_after_joining(starpu_data_handle_t handle, struct _starpu_mpi_req *request)
{
    struct _starpu_mpi_data *data = handle->mpi_data;

    _starpu_spin_lock(&data->coop_lock);
    if (request->coop_sends_head != NULL && request->coop_sends_head->n == data->nb_future_sends)
        data->nb_future_sends = 0;
    _starpu_spin_unlock(&data->coop_lock);
}

starpu_data_handle_t seam_parent(starpu_data_handle_t handle)
{
#ifdef SEAM_HAS_PARENT_HANDLE
    return handle->parent_handle;
#else
    return handle->father_handle;
#endif
}

bool seam_layout(starpu_data_handle_t handle, const void *interface, struct layout *layout)
{
    const struct starpu_tensor_interface *tensor = interface;
    const struct starpu_ndim_interface *array = interface;

    switch (starpu_data_get_interface_id(handle)) {
    case STARPU_TENSOR_INTERFACE_ID:
        layout_start(layout, tensor->ptr, tensor->nx * tensor->elemsize);
        layout_repeat(layout, tensor->ny, tensor->ldy * tensor->elemsize);
        layout_repeat(layout, tensor->nz, tensor->ldz * tensor->elemsize);
        layout_repeat(layout, tensor->nt, tensor->ldt * tensor->elemsize);
        return true;
    case STARPU_NDIM_INTERFACE_ID:
        layout_start(layout, array->ptr, array->elemsize);
        /* StarPU takes the first axis to be contiguous, whatever its leading dimension says. */
        for (size_t axis = 0; axis < array->ndim; axis++)
            layout_repeat(layout, array->nn[axis],
                          (axis == 0 ? 1 : array->ldn[axis]) * array->elemsize);
        return true;
    default:
        return false;
    }
}

bool seam_can_unpack(starpu_data_handle_t handle)
{
    return handle->ops->peek_data != NULL || handle->ops->unpack_data != NULL;
}

void seam_unpack(starpu_data_handle_t handle, unsigned node, void *bytes, size_t length)
{
    if (handle->ops->peek_data == NULL) {
        starpu_data_unpack_node(handle, node, bytes, length);
        return;
    }
    starpu_data_peek_node(handle, node, bytes, length);
    starpu_free_on_node_flags(node, (uintptr_t)bytes, length, 0);
}

void seam_count_bytes(MPI_Comm comm, unsigned node, int rank, int bytes)
{
    _starpu_mpi_comm_amounts_inc(comm, node, (unsigned)rank, MPI_BYTE, bytes);
}

void seam_started(void)
{
    _starpu_mpi_tags_init();
#ifdef SEAM_HAS_HIP_DIRECT
    _starpu_mpi_has_hip = 0; /* gpu/ drives only CUDA, so handles must come to the host */
#endif
}

#ifdef STARPU_USE_FXT

void seam_trace_start(const struct trace_mark *mark)
{
    _STARPU_MPI_TRACE_START(mark->rank, mark->ranks);
}

void seam_trace_mark(const struct trace_mark *mark)
{
    _starpu_profiling_set_mpi_worldsize(mark->ranks);
    _STARPU_MPI_TRACE_BARRIER(mark->rank, mark->ranks, mark->job_key, mark->time);
}

void seam_trace_sent(const struct _starpu_mpi_req *request, bool is_shared)
{
    _STARPU_MPI_TRACE_ISEND_SUBMIT_END(is_shared ? _STARPU_MPI_FUT_COLLECTIVE_SEND
                                                 : _STARPU_MPI_FUT_POINT_TO_POINT_SEND,
                                       request, request->prio);
}

void seam_trace_terminated(const struct _starpu_mpi_req *request)
{
    _STARPU_MPI_TRACE_TERMINATED(request);
}

#endif
