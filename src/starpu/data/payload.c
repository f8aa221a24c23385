#include "starpu/data/payload.h"

#include <inttypes.h>
#include <limits.h>

#include <starpu_mpi_datatype.h>

#include "link/mpi_check.h"
#include "starpu/backend.h"
#include "starpu/data/datatype.h"
#include "util/log.h"
#include "util/memory.h"

/* Fails if the handle is not a built-in array. */
static bool layout_of_handle(const struct _starpu_mpi_req *request, struct layout *layout)
{
    const void *interface =
        starpu_data_get_interface_on_node(request->data_handle, seam_node(request));
    const struct starpu_variable_interface *variable = interface;
    const struct starpu_vector_interface *vector = interface;
    const struct starpu_matrix_interface *matrix = interface;
    const struct starpu_block_interface *block = interface;

    switch (starpu_data_get_interface_id(request->data_handle)) {
    case STARPU_VOID_INTERFACE_ID:
        layout_start(layout, 0, 0);
        return true;
    case STARPU_VARIABLE_INTERFACE_ID:
        layout_start(layout, variable->ptr, variable->elemsize);
        return true;
    case STARPU_VECTOR_INTERFACE_ID:
        layout_start(layout, vector->ptr, vector->nx * vector->elemsize);
        return true;
    case STARPU_MATRIX_INTERFACE_ID:
        layout_start(layout, matrix->ptr, matrix->nx * matrix->elemsize);
        layout_repeat(layout, matrix->ny, matrix->ld * matrix->elemsize);
        return true;
    case STARPU_BLOCK_INTERFACE_ID:
        layout_start(layout, block->ptr, block->nx * block->elemsize);
        layout_repeat(layout, block->ny, block->ldy * block->elemsize);
        layout_repeat(layout, block->nz, block->ldz * block->elemsize);
        return true;
    default:
        return seam_layout(request->data_handle, interface, layout);
    }
}

static _Noreturn void refuse(const struct _starpu_mpi_req *request, const char *cause)
{
    const char *name = request->data_handle->ops->name;

    log_fatal("cannot exchange tag %" PRId64 " with rank %d: its interface, %s, %s",
              request->node_tag.data_tag, request->node_tag.node.rank,
              name != NULL ? name : "unnamed", cause);
}

static void *handle_address(const struct _starpu_mpi_req *request)
{
    return starpu_data_handle_to_pointer(request->data_handle, seam_node(request));
}

static void describe_datatype(struct payload *payload, struct _starpu_mpi_req *request)
{
    MPI_Count size;

    CHECK_MPI(MPI_Type_size_x(request->datatype, &size));
    *payload = (struct payload){ .form = PAYLOAD_DATATYPE, .length = (size_t)size };
    if (size == 0 || datatype_is_dense(request->datatype)) {
        payload->form = PAYLOAD_IN_PLACE;
        payload->bytes = handle_address(request);
        _starpu_mpi_datatype_free(request->data_handle, &request->datatype);
    } else if (size > INT_MAX) {
        refuse(request, "has an MPI datatype that is not contiguous and reaches 2 GiB, the limit "
                        "of MPI_Pack");
    }
}

/* Settle the form, and the length unless the interface does the packing. */
static void describe(struct payload *payload, struct _starpu_mpi_req *request,
                     struct layout *layout)
{
    if (layout_of_handle(request, layout)) {
        *payload = (struct payload){ .form = PAYLOAD_STRIDED, .length = layout->length };
        if (layout->axis_count == 0) {
            payload->form = PAYLOAD_IN_PLACE;
            payload->bytes = layout->base;
        }
        return;
    }
    _starpu_mpi_datatype_allocate(request->data_handle, request);
    if (request->registered_datatype == 1)
        describe_datatype(payload, request);
    else
        *payload = (struct payload){ .form = PAYLOAD_PACKED };
}

/* With no place for the bytes, it only measures. */
static size_t pack_with_interface(const struct _starpu_mpi_req *request, void **bytes)
{
    starpu_data_handle_t handle = request->data_handle;
    starpu_ssize_t length = -1;

    if (handle->ops->pack_data == NULL)
        refuse(request, "has neither an MPI datatype nor pack_data");
    handle->ops->pack_data(handle, seam_node(request), bytes, &length);
    if (length < 0 || (bytes != NULL && *bytes == NULL && length > 0))
        refuse(request, "failed to pack the data");
    return (size_t)length;
}

void payload_pack(struct payload *payload, struct _starpu_mpi_req *request)
{
    struct layout layout;
    int position = 0;

    describe(payload, request, &layout);
    switch (payload->form) {
    case PAYLOAD_IN_PLACE:
        break;
    case PAYLOAD_STRIDED:
        payload->bytes = allocate(payload->length);
        layout_gather(&layout, payload->bytes);
        break;
    case PAYLOAD_DATATYPE:
        payload->bytes = allocate(payload->length);
        CHECK_MPI(MPI_Pack(handle_address(request), 1, request->datatype, payload->bytes,
                           (int)payload->length, &position, backend.comm));
        _starpu_mpi_datatype_free(request->data_handle, &request->datatype);
        break;
    case PAYLOAD_PACKED:
        payload->length = pack_with_interface(request, &payload->bytes);
        break;
    }
}

void payload_release(struct payload *payload, struct _starpu_mpi_req *request)
{
    if (payload->form == PAYLOAD_PACKED && payload->bytes != NULL)
        starpu_free_on_node_flags(seam_node(request), (uintptr_t)payload->bytes, payload->length,
                                  0);
    else if (payload->form != PAYLOAD_IN_PLACE)
        free(payload->bytes);
}

void payload_prepare(struct payload *payload, struct _starpu_mpi_req *request)
{
    struct layout layout;

    describe(payload, request, &layout);
    if (payload->form != PAYLOAD_PACKED)
        return;
    /* StarPU's sparse matrices have a fixed size; a user's interface may grow to fit. */
    payload->any_length =
        starpu_data_get_interface_id(request->data_handle) >= STARPU_MAX_INTERFACE_ID;
    if (!payload->any_length)
        payload->length = pack_with_interface(request, NULL);
    if (!seam_can_unpack(request->data_handle))
        refuse(request, "has neither an MPI datatype nor unpack_data");
}

void *payload_place(struct payload *payload, struct _starpu_mpi_req *request, size_t length)
{
    if (length != payload->length && !payload->any_length)
        log_fatal("size mismatch: rank %d sent %zu bytes with tag %" PRId64
                  ", but the receiving handle holds %zu bytes",
                  request->node_tag.node.rank, length, request->node_tag.data_tag, payload->length);
    payload->length = length;
    if (payload->form == PAYLOAD_PACKED) {
        payload->bytes = (void *)starpu_malloc_on_node_flags(seam_node(request), length, 0);
        if (payload->bytes == NULL && length > 0)
            log_fatal("out of memory: StarPU has no room for the %zu bytes that rank %d sent with "
                      "tag %" PRId64,
                      length, request->node_tag.node.rank, request->node_tag.data_tag);
    } else if (payload->form != PAYLOAD_IN_PLACE) {
        payload->bytes = allocate(length);
    }
    return payload->bytes;
}

void payload_unpack(struct payload *payload, struct _starpu_mpi_req *request)
{
    struct layout layout;
    int position = 0;

    switch (payload->form) {
    case PAYLOAD_IN_PLACE:
        break;
    case PAYLOAD_STRIDED:
        layout_of_handle(request, &layout);
        layout_scatter(&layout, payload->bytes);
        free(payload->bytes);
        break;
    case PAYLOAD_DATATYPE:
        CHECK_MPI(MPI_Unpack(payload->bytes, (int)payload->length, &position,
                             handle_address(request), 1, request->datatype, backend.comm));
        _starpu_mpi_datatype_free(request->data_handle, &request->datatype);
        free(payload->bytes);
        break;
    case PAYLOAD_PACKED:
        seam_unpack(request->data_handle, seam_node(request), payload->bytes, payload->length);
        break;
    }
}
