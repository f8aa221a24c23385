#include "starpu/data/payload.h"

#include <inttypes.h>
#include <limits.h>

#include <starpu_mpi_datatype.h>

#include "link/mpi_check.h"
#include "link/mpi_layout.h"
#include "starpu/backend.h"
#include "starpu/gpu/gpu.h"
#include "util/log.h"
#include "util/memory.h"

enum {
    /* Copies that were packed to learn their length are kept for their turn, up to this in all. */
    MOST_MEASURED = 16 << 20
};

static size_t measured_bytes;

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

static bool is_on_device(const struct _starpu_mpi_req *request)
{
    return backend.endpoint->access.path == DEVICE_DIRECT &&
           starpu_node_get_kind(seam_node(request)) != STARPU_CPU_RAM;
}

static void select_device(const struct _starpu_mpi_req *request)
{
    if (is_on_device(request))
        gpu_select_node(seam_node(request));
}

/* Arrays on a device: MPI moves any part in place. */

static struct span locate(void *data, struct range range)
{
    struct payload *payload = data;
    const struct layout *layout = payload->layout;

    select_device(payload->request);
    if (layout->axis_count == 0)
        return (struct span){ layout->base + range.offset, range.length, NULL };
    if (payload->has_own_type)
        CHECK_MPI(MPI_Type_free(&payload->own_type));
    payload->own_type = datatype_from_part(layout, range.offset, range.length);
    payload->has_own_type = true;
    return (struct span){ layout->base, range.length, &payload->own_type };
}

static const struct datatype device_array = { .locate = locate };

/* Arrays with gaps: MPI moves a whole message, and Ramify copies segments. */

static struct span describe(void *data)
{
    struct payload *payload = data;

    select_device(payload->request);
    if (payload->has_user_type && payload->length == payload->capacity)
        return (struct span){ handle_address(payload->request), payload->length,
                              &payload->request->datatype };
    if (!payload->has_own_type)
        payload->own_type = datatype_from_part(payload->layout, 0, payload->length);
    payload->has_own_type = true;
    return (struct span){ payload->layout->base, payload->length, &payload->own_type };
}

static void gather(void *data, struct range range, void *bytes)
{
    layout_gather(((struct payload *)data)->layout, range.offset, range.length, bytes);
}

static void scatter(void *data, struct range range, const void *bytes)
{
    layout_scatter(((struct payload *)data)->layout, range.offset, range.length, bytes);
}

static const struct datatype strided = { .describe = describe,
                                         .gather = gather,
                                         .scatter = scatter };

/* Users' MPI datatypes of any other shape. A GPU-aware MPI packs them from a device too. */

static void *reserve_for_mpi(void *data)
{
    return allocate(((struct payload *)data)->length);
}

static void *pack_with_mpi(void *data)
{
    struct payload *payload = data;
    void *packed = allocate(payload->capacity);
    int position = 0;

    select_device(payload->request);
    CHECK_MPI(MPI_Pack(handle_address(payload->request), 1, payload->request->datatype, packed,
                       (int)payload->capacity, &position, backend.endpoint->comm));
    return packed;
}

static void discard_for_mpi(void *data, void *packed)
{
    (void)data;
    free(packed);
}

static void unpack_with_mpi(void *data, void *packed)
{
    struct payload *payload = data;
    int position = 0;

    select_device(payload->request);
    CHECK_MPI(MPI_Unpack(packed, (int)payload->capacity, &position,
                         handle_address(payload->request), 1, payload->request->datatype,
                         backend.endpoint->comm));
    free(packed);
}

static const struct datatype irregular = { .describe = describe,
                                           .pack = pack_with_mpi,
                                           .discard = discard_for_mpi,
                                           .reserve = reserve_for_mpi,
                                           .unpack = unpack_with_mpi };

/* MPI_Unpack takes no part of an element, so a short message lands in a copy of the whole. */
static const struct datatype irregular_start = { .pack = pack_with_mpi,
                                                 .discard = discard_for_mpi,
                                                 .reserve = pack_with_mpi,
                                                 .unpack = unpack_with_mpi };

/* Interfaces that do their own packing. */

/* With no place for the bytes it only asks for their length, and may answer -1. */
static starpu_ssize_t call_pack_data(const struct _starpu_mpi_req *request, void **bytes)
{
    starpu_data_handle_t handle = request->data_handle;
    starpu_ssize_t length = -1;

    if (handle->ops->pack_data == NULL)
        refuse(request, "has neither an MPI datatype nor pack_data");
    select_device(request);
    handle->ops->pack_data(handle, seam_node(request), bytes, &length);
    if (bytes != NULL && (length < 0 || (*bytes == NULL && length > 0)))
        refuse(request, "failed to pack the data");
    return length;
}

static void *take_measured(struct payload *payload)
{
    void *packed = payload->measured;

    payload->measured = NULL;
    measured_bytes -= payload->length;
    return packed;
}

static void *pack_with_interface(void *data)
{
    struct payload *payload = data;
    void *packed = NULL;

    if (payload->measured != NULL)
        return take_measured(payload);
    if ((size_t)call_pack_data(payload->request, &packed) != payload->length)
        refuse(payload->request, "gave two different sizes for the same data");
    return packed;
}

static void discard_for_interface(void *data, void *packed)
{
    const struct payload *payload = data;

    if (packed != NULL)
        starpu_free_on_node_flags(seam_node(payload->request), (uintptr_t)packed, payload->length,
                                  0);
}

static void *reserve_for_interface(void *data)
{
    const struct payload *payload = data;
    const struct _starpu_mpi_req *request = payload->request;
    void *bytes = (void *)starpu_malloc_on_node_flags(seam_node(request), payload->length, 0);

    if (bytes == NULL && payload->length > 0)
        log_fatal("out of memory: StarPU has no room for the %zu bytes that rank %d sent with "
                  "tag %" PRId64,
                  payload->length, request->node_tag.node.rank, request->node_tag.data_tag);
    return bytes;
}

static void unpack_with_interface(void *data, void *packed)
{
    const struct payload *payload = data;

    seam_unpack(payload->request->data_handle, seam_node(payload->request), packed,
                payload->length);
}

static const struct datatype opaque = { .pack = pack_with_interface,
                                        .discard = discard_for_interface,
                                        .reserve = reserve_for_interface,
                                        .unpack = unpack_with_interface };

/* The same on a device, which takes a user's constructor that declines this one handle. As on
 * stock, the interface then packs into that node's memory. */

static void copy_packed(const struct payload *payload, char *to, char *from)
{
    select_device(payload->request);
    for (size_t done = 0; done < payload->length; done += LINK_LARGEST_SEGMENT) {
        size_t rest = payload->length - done;
        size_t part = rest < LINK_LARGEST_SEGMENT ? rest : LINK_LARGEST_SEGMENT;

        device_copy(&backend.endpoint->access.device, (struct span){ to + done, part, NULL },
                    (struct span){ from + done, part, NULL });
    }
}

static void *pack_on_device(void *data)
{
    void *packed = pack_with_interface(data), *on_host = reserve_for_mpi(data);

    copy_packed(data, on_host, packed);
    discard_for_interface(data, packed);
    return on_host;
}

static void unpack_on_device(void *data, void *on_host)
{
    void *packed = reserve_for_interface(data);

    copy_packed(data, packed, on_host);
    free(on_host);
    unpack_with_interface(data, packed);
}

static const struct datatype opaque_on_device = { .pack = pack_on_device,
                                                  .discard = discard_for_mpi,
                                                  .reserve = reserve_for_mpi,
                                                  .unpack = unpack_on_device };

static bool is_opaque(const struct payload *payload)
{
    return payload->datatype == &opaque || payload->datatype == &opaque_on_device;
}

static void measure(struct payload *payload)
{
    starpu_ssize_t length = call_pack_data(payload->request, NULL);
    void *packed = NULL;

    payload->length = (size_t)(length >= 0 ? length : call_pack_data(payload->request, &packed));
    if (packed == NULL || measured_bytes + payload->length > MOST_MEASURED) {
        discard_for_interface(payload, packed);
        return;
    }
    payload->measured = packed;
    measured_bytes += payload->length;
}

static void use_layout(struct payload *payload, const struct layout *layout)
{
    bool on_device = is_on_device(payload->request);

    payload->length = payload->capacity = layout->length;
    if (layout->axis_count == 0 && !on_device) {
        payload->data = layout->base;
        return;
    }
    payload->datatype = on_device ? &device_array : &strided;
    payload->layout = memcpy(allocate(sizeof(*layout)), layout, sizeof(*layout));
}

static void use_user_type(struct payload *payload)
{
    struct _starpu_mpi_req *request = payload->request;
    struct layout layout;
    MPI_Count size;

    payload->has_user_type = true;
    if (datatype_to_layout(request->datatype, handle_address(request), &layout)) {
        use_layout(payload, &layout);
        return;
    }
    CHECK_MPI(MPI_Type_size_x(request->datatype, &size));
    if (size > INT_MAX)
        refuse(request, "has an MPI datatype that is not made of vectors and reaches 2 GiB, the "
                        "limit of MPI_Pack");
    payload->length = payload->capacity = (size_t)size;
    payload->datatype = size > 0 ? &irregular : NULL;
}

/* Settle the datatype, and the length unless the interface does the packing. */
static void classify(struct payload *payload, struct _starpu_mpi_req *request)
{
    struct layout layout;

    *payload = (struct payload){ .data = payload, .request = request };
    if (layout_of_handle(request, &layout)) {
        use_layout(payload, &layout);
        return;
    }
    _starpu_mpi_datatype_allocate(request->data_handle, request);
    if (request->registered_datatype == 1)
        use_user_type(payload);
    else
        payload->datatype = is_on_device(request) ? &opaque_on_device : &opaque;
}

void payload_offer(struct payload *payload, struct _starpu_mpi_req *request)
{
    classify(payload, request);
    if (is_opaque(payload))
        measure(payload);
}

void payload_prepare(struct payload *payload, struct _starpu_mpi_req *request)
{
    classify(payload, request);
    if (!is_opaque(payload))
        return;
    /* StarPU's sparse matrices have a fixed size; a user's interface may grow to fit. */
    payload->any_length =
        starpu_data_get_interface_id(request->data_handle) >= STARPU_MAX_INTERFACE_ID;
    if (!payload->any_length)
        payload->length = (size_t)call_pack_data(request, NULL);
    if (!seam_can_unpack(request->data_handle))
        refuse(request, "has neither an MPI datatype nor unpack_data");
}

void *payload_place(struct payload *payload, size_t length)
{
    const struct _starpu_mpi_req *request = payload->request;
    bool must_be_exact = is_opaque(payload); /* StarPU's sparse matrices read all their bytes */

    if (!payload->any_length &&
        (must_be_exact ? length != payload->length : length > payload->length))
        log_fatal("size mismatch: rank %d sent %zu bytes with tag %" PRId64
                  ", but the receiving handle holds %zu bytes",
                  request->node_tag.node.rank, length, request->node_tag.data_tag, payload->length);
    if (payload->datatype == &irregular && length < payload->capacity)
        payload->datatype = &irregular_start;
    payload->length = length;
    return payload->data;
}

void payload_release(struct payload *payload)
{
    if (payload->measured != NULL)
        discard_for_interface(payload, take_measured(payload));
    if (payload->has_own_type)
        CHECK_MPI(MPI_Type_free(&payload->own_type));
    if (payload->has_user_type)
        _starpu_mpi_datatype_free(payload->request->data_handle, &payload->request->datatype);
    free(payload->layout);
}
