#include "engine/buffer.h"

#include <string.h>

#include "engine/wire.h"

static void drop(void *data, struct range range, const void *bytes)
{
    (void)data, (void)range, (void)bytes;
}

const struct datatype buffer_sink = { .scatter = drop };

static struct span locate_contiguous(void *data, struct range range)
{
    return (struct span){ (char *)data + range.offset, range.length, NULL };
}

const struct datatype datatype_on_device = { .locate = locate_contiguous };

static enum buffer_form form_of(const struct datatype *datatype)
{
    if (datatype == NULL)
        return BUFFER_CONTIGUOUS;
    return datatype_is_on_device(datatype) ? BUFFER_ON_DEVICE : BUFFER_TYPED;
}

void buffer_wrap(struct buffer *buffer, struct pool *pool, void *data,
                 const struct datatype *datatype, uint64_t length, struct completion released)
{
    *buffer = (struct buffer){ .form = form_of(datatype),
                               .references = 1,
                               .bytes = datatype != NULL ? NULL : data,
                               .length = length,
                               .data = data,
                               .datatype = datatype,
                               .pool = pool,
                               .released = released };
}

void buffer_allocate(struct buffer *buffer, struct pool *pool, uint64_t start, uint64_t length,
                     struct completion released)
{
    *buffer = (struct buffer){ .form = BUFFER_POOLED,
                               .references = 1,
                               .bytes = pool_take(pool, length - start),
                               .start = start,
                               .length = length,
                               .pool = pool,
                               .released = released };
}

struct buffer *buffer_ref(struct buffer *buffer)
{
    buffer->references++;
    return buffer;
}

void buffer_unref(struct buffer *buffer)
{
    if (--buffer->references > 0)
        return;
    if (buffer->form == BUFFER_POOLED)
        pool_return(buffer->pool, buffer->bytes);
    else if (buffer->form == BUFFER_PACKED)
        buffer_discard_packed(buffer);
    else if (buffer->form == BUFFER_RESERVED)
        buffer->datatype->unpack(buffer->data, buffer->bytes);
    completion_run(buffer->released);
}

/* A short segment goes into a record, which the link cannot do for us. */
static bool link_can_move(const struct buffer *buffer, uint64_t length)
{
    return buffer->form == BUFFER_TYPED && buffer->datatype->describe != NULL &&
           length == buffer->length && length > WIRE_EAGER_LIMIT;
}

static bool is_staged_whole(const struct buffer *buffer)
{
    return buffer->form == BUFFER_TYPED && buffer->datatype->scatter == NULL;
}

bool buffer_must_pack(const struct buffer *buffer, uint64_t length)
{
    return is_staged_whole(buffer) && !link_can_move(buffer, length);
}

void buffer_pack(struct buffer *buffer)
{
    buffer->bytes = buffer->datatype->pack(buffer->data);
    buffer->form = BUFFER_PACKED;
}

void buffer_discard_packed(struct buffer *buffer)
{
    buffer->datatype->discard(buffer->data, buffer->bytes);
    buffer->form = BUFFER_TYPED;
}

static void reserve(struct buffer *buffer)
{
    buffer->bytes = buffer->datatype->reserve(buffer->data);
    buffer->form = BUFFER_RESERVED;
}

static unsigned char *bytes_at(const struct buffer *buffer, uint64_t offset)
{
    return buffer->bytes + (offset - buffer->start);
}

static void copy_with_device(struct buffer *buffer, struct range range, char *bytes, bool is_read)
{
    for (uint64_t done = 0; done < range.length; done += LINK_LARGEST_SEGMENT) {
        uint64_t rest = range.length - done;
        struct range part = { range.offset + done,
                              rest < LINK_LARGEST_SEGMENT ? rest : LINK_LARGEST_SEGMENT };
        struct span host = { bytes + done, part.length, NULL };
        struct span device = buffer->datatype->locate(buffer->data, part);

        device_copy(buffer->pool->device, is_read ? host : device, is_read ? device : host);
    }
}

void buffer_read(struct buffer *buffer, struct range range, void *bytes)
{
    if (range.length == 0)
        return;
    if (is_staged_whole(buffer))
        buffer_pack(buffer);
    if (buffer->form == BUFFER_TYPED)
        buffer->datatype->gather(buffer->data, range, bytes);
    else if (buffer->form == BUFFER_ON_DEVICE)
        copy_with_device(buffer, range, bytes, true);
    else
        memcpy(bytes, bytes_at(buffer, range.offset), range.length);
}

/* Even an empty payload is unpacked, since that may change the user's data. */
void buffer_write(struct buffer *buffer, struct range range, const void *bytes)
{
    if (is_staged_whole(buffer))
        reserve(buffer);
    if (range.length == 0)
        return;
    if (buffer->form == BUFFER_TYPED)
        buffer->datatype->scatter(buffer->data, range, bytes);
    else if (buffer->form == BUFFER_ON_DEVICE)
        copy_with_device(buffer, range, (char *)bytes, false);
    else
        memcpy(bytes_at(buffer, range.offset), bytes, range.length);
}

void buffer_copy(struct buffer *to, struct buffer *from)
{
    if (to->form == BUFFER_ON_DEVICE || from->form == BUFFER_ON_DEVICE)
        pool_pin(to->pool, to->form == BUFFER_POOLED ? to->bytes : from->bytes);
    if (to->form == BUFFER_POOLED)
        buffer_read(from, (struct range){ to->start, to->length - to->start }, to->bytes);
    else
        buffer_write(to, (struct range){ from->start, from->length - from->start }, from->bytes);
}

static struct access begin(struct buffer *buffer, struct range range)
{
    struct access access = { .span.length = range.length, .offset = range.offset };

    if (link_can_move(buffer, range.length)) {
        access.span = buffer->datatype->describe(buffer->data);
    } else if (buffer->form == BUFFER_TYPED) {
        access.span.bytes = pool_take(buffer->pool, range.length);
        access.staged_in = buffer->pool;
    } else if (buffer->form == BUFFER_ON_DEVICE) {
        access.span = buffer->datatype->locate(buffer->data, range);
        buffer->pool->device->in_place_bytes += range.length;
    } else {
        access.span.bytes = bytes_at(buffer, range.offset);
    }
    return access;
}

struct access buffer_begin_read(struct buffer *buffer, struct range range)
{
    if (buffer_must_pack(buffer, range.length))
        buffer_pack(buffer);

    struct access access = begin(buffer, range);

    if (access.staged_in != NULL)
        buffer_read(buffer, range, access.span.bytes);
    return access;
}

void buffer_end_access(const struct access *access)
{
    if (access->staged_in != NULL)
        pool_return(access->staged_in, access->span.bytes);
}

struct access buffer_begin_write(struct buffer *buffer, struct range range)
{
    if (buffer_must_pack(buffer, range.length))
        reserve(buffer);
    return begin(buffer, range);
}

void buffer_end_write(struct buffer *buffer, const struct access *access)
{
    if (access->staged_in == NULL)
        return;
    buffer_write(buffer, (struct range){ access->offset, access->span.length }, access->span.bytes);
    buffer_end_access(access);
}
