#include "api/typed.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "link/mpi_check.h"
#include "link/mpi_layout.h"
#include "util/memory.h"

struct shape {
    MPI_Count size, extent;
};

static struct shape shape_of(MPI_Datatype type)
{
    struct shape shape;
    MPI_Count lower;

    CHECK_MPI(MPI_Type_size_x(type, &shape.size));
    CHECK_MPI(MPI_Type_get_extent_x(type, &lower, &shape.extent));
    return shape;
}

static void gather(void *layout, struct range range, void *bytes)
{
    layout_gather(layout, range.offset, range.length, bytes);
}

static void scatter(void *layout, struct range range, const void *bytes)
{
    layout_scatter(layout, range.offset, range.length, bytes);
}

static const struct datatype strided = { .gather = gather, .scatter = scatter };

/* Between the elements and their packed bytes, in parts that MPI can count. */
static int convert(MPI_Comm comm, struct typed_buffer buffer, char *packed, bool packs)
{
    struct shape shape = shape_of(buffer.type);
    size_t most = INT_MAX / (size_t)shape.size;
    int code = MPI_SUCCESS;

    for (size_t done = 0; done < buffer.count && code == MPI_SUCCESS; done += most) {
        int count = (int)(buffer.count - done < most ? buffer.count - done : most), position = 0;
        int length = count * (int)shape.size;
        char *part = packed + done * (size_t)shape.size, *elements = buffer.buffer;

        if (done > 0) /* the buffer may be MPI_BOTTOM */
            elements += (MPI_Count)done * shape.extent;
        code = packs ? MPI_Pack(elements, count, buffer.type, part, length, &position, comm)
                     : MPI_Unpack(part, length, &position, elements, count, buffer.type, comm);
    }
    return code;
}

static ramify_status use_copy(const char *function, MPI_Comm comm, struct typed_buffer buffer,
                              enum typed_use use, struct typed *typed)
{
    if (typed->length / buffer.count > INT_MAX)
        return REFUSE("%s: an element of %zu bytes is over the limit of MPI_Pack", function,
                      typed->length / buffer.count);
    typed->data = typed->owned = malloc(typed->length);
    if (typed->owned == NULL) {
        log_error("%s: out of memory for a packed copy of %zu bytes", function, typed->length);
        return RAMIFY_ERR_NO_MEMORY;
    }

    /* For a receive, packing nothing only has MPI check the type. */
    int code = use == TYPED_RECEIVE
                   ? MPI_Pack("", 0, buffer.type, typed->owned, 0, &(int){ 0 }, comm)
                   : convert(comm, buffer, typed->owned, true);

    if (code != MPI_SUCCESS) {
        free(typed->owned);
        return REFUSE("%s: MPI cannot pack the datatype; is it committed?", function);
    }
    typed->must_unpack = use == TYPED_RECEIVE;
    typed->target = buffer;
    if (typed->must_unpack)
        CHECK_MPI(MPI_Type_dup(buffer.type, &typed->target.type));
    return RAMIFY_OK;
}

static ramify_status classify(const char *function, MPI_Comm comm, struct typed_buffer buffer,
                              enum typed_use use, struct typed *typed)
{
    struct shape shape = shape_of(buffer.type);
    struct layout layout;
    MPI_Count first, span;

    *typed = (struct typed){ .data = buffer.buffer };
    if (__builtin_mul_overflow(buffer.count, (size_t)shape.size, &typed->length) ||
        typed->length > ENGINE_MAX_LENGTH)
        return REFUSE("%s: %zu elements of %lld bytes are over the limit of 256 TiB", function,
                      buffer.count, (long long)shape.size);
    if (typed->length == 0)
        return RAMIFY_OK;
    CHECK_MPI(MPI_Type_get_true_extent_x(buffer.type, &first, &span));
    if (buffer.buffer == NULL && first == 0)
        return REFUSE("%s: the buffer of %zu bytes is NULL", function, typed->length);
    if (shape.extent < 0 || !datatype_to_layout(buffer.type, buffer.buffer, &layout))
        return use_copy(function, comm, buffer, use, typed);
    layout_repeat(&layout, buffer.count, (size_t)shape.extent);
    if (layout.axis_count == 0)
        return RAMIFY_OK;
    if (use == TYPED_SEND_BYTES)
        return use_copy(function, comm, buffer, use, typed);
    typed->data = typed->owned = memcpy(allocate(sizeof(layout)), &layout, sizeof(layout));
    typed->datatype = &strided;
    return RAMIFY_OK;
}

ramify_status typed_open(const char *function, ramify_context *context, struct typed_buffer buffer,
                         enum typed_use use, struct typed *typed)
{
    struct endpoint *endpoint = &context->endpoint;
    bool must_lock = !endpoint->is_multiple && !progress_is_current(endpoint->progress);
    struct typed opened;

    if (buffer.type == MPI_DATATYPE_NULL)
        return REFUSE("%s: the datatype is MPI_DATATYPE_NULL", function);
    if (must_lock)
        progress_lock(endpoint->progress);

    ramify_status status = classify(function, endpoint->comm, buffer, use, &opened);

    if (must_lock)
        progress_unlock(endpoint->progress);
    if (status == RAMIFY_OK)
        *typed = opened;
    return status;
}

/* MPI unpacks no part of an element, so the last is first filled up with what it holds now. */
static void unpack(MPI_Comm comm, const struct typed *typed, size_t arrived)
{
    struct shape shape = shape_of(typed->target.type);
    struct typed_buffer whole = typed->target, last = { NULL, 1, whole.type };
    size_t size = (size_t)shape.size, rest = arrived % size;

    whole.count = arrived / size;
    CHECK_MPI(convert(comm, whole, typed->owned, false));
    if (rest == 0)
        return;

    char *packed = allocate(size);

    last.buffer = (char *)whole.buffer + (MPI_Count)whole.count * shape.extent;
    CHECK_MPI(convert(comm, last, packed, true));
    memcpy(packed, (char *)typed->owned + arrived - rest, rest);
    CHECK_MPI(convert(comm, last, packed, false));
    free(packed);
}

void typed_close(const ramify_context *context, const struct typed *typed, size_t arrived)
{
    MPI_Datatype type = typed->target.type;

    if (typed->must_unpack) {
        unpack(context->endpoint.closed ? MPI_COMM_SELF : context->endpoint.comm, typed, arrived);
        CHECK_MPI(MPI_Type_free(&type));
    }
    free(typed->owned);
}
