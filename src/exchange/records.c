#include "exchange/records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "exchange/merge.h"
#include "util/log.h"

enum {
    FIRST_SCRATCH = 256
};

struct buffer {
    unsigned char *bytes;
    size_t length, capacity;
};

static bool reserve(struct buffer *buffer, size_t extra)
{
    if (extra <= buffer->capacity - buffer->length)
        return true;
    if (extra > PTRDIFF_MAX - buffer->length)
        return false;

    size_t needed = buffer->length + extra;
    size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
    unsigned char *bytes = realloc(buffer->bytes, capacity);

    if (bytes != NULL)
        *buffer = (struct buffer){ bytes, buffer->length, capacity };
    return bytes != NULL;
}

static bool put(struct buffer *buffer, const void *bytes, size_t length)
{
    if (!reserve(buffer, length))
        return false;
    if (length > 0)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    return true;
}

static ramify_unpack unpacker_of(const struct records *records, const ramify_field *field)
{
    return records->merging && field->merge != NULL ? field->merge : field->unpack;
}

/* A built-in writes as many bytes as arrive, in whole numbers of its type. */
static bool suits_its_unpacker(const struct records *records, const ramify_field *field)
{
    const struct built_in_merge *built_in = merge_find_built_in(unpacker_of(records, field));

    return built_in == NULL || (field->size > 0 && field->size % built_in->unit == 0);
}

static const char *fault_of(const struct records *records, const ramify_field *field, bool sending)
{
    if (!sending && unpacker_of(records, field) == ramify_merge_ignore)
        return NULL;
    if (field->base == NULL && records->count > 0)
        return "its base is NULL";
    if (!sending && !suits_its_unpacker(records, field))
        return "its built-in operation needs a fixed size, which is a multiple of its type's";
    if (field->size > 0)
        return field->stride > 0 && field->stride < field->size ? "its stride is below its size"
                                                                : NULL;
    if (sending ? field->pack == NULL : unpacker_of(records, field) == NULL)
        return sending ? "it has neither a size nor `pack`" : "it has neither a size nor `unpack`";
    return field->stride == 0 ? "it has neither a size nor a stride" : NULL;
}

static bool fields_are_usable(const struct records *records, bool sending)
{
    if (records->fields == NULL || records->field_count == 0) {
        log_error("%s: there are no fields", records->function);
        return false;
    }
    for (size_t i = 0; i < records->field_count; i++) {
        const char *fault = fault_of(records, &records->fields[i], sending);

        if (fault != NULL) {
            log_error("%s: field %zu is unusable: %s", records->function, i, fault);
            return false;
        }
    }
    return true;
}

/* Never 0. */
static uint32_t signature_of(const struct records *records)
{
    uint64_t hash = records->field_count;

    for (size_t i = 0; i < records->field_count; i++) {
        hash = (hash + records->fields[i].size) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return (uint32_t)hash | 1;
}

static void *element_of(const struct records *records, const ramify_field *field, size_t position)
{
    size_t index =
        records->indices != NULL ? records->indices[position] : records->first + position;

    return (char *)field->base + index * (field->stride > 0 ? field->stride : field->size);
}

/* Whether the records lie in the program's memory as they do in a message. */
static bool are_dense(const struct records *records, bool sending)
{
    const ramify_field *first = records->fields;
    size_t length = 0;

    for (const ramify_field *field = first; field < first + records->field_count; field++) {
        if (field->size == 0 ||
            (sending ? field->pack != NULL : unpacker_of(records, field) != NULL) ||
            (uintptr_t)field->base != (uintptr_t)first->base + length)
            return false;
        length += field->size;
    }
    for (const ramify_field *field = first; field < first + records->field_count; field++)
        if (records->count > 1 && (field->stride > 0 ? field->stride : field->size) != length)
            return false;
    for (size_t i = 1; records->indices != NULL && i < records->count; i++)
        if (records->indices[i] != records->indices[0] + i)
            return false;
    return records->count > 0;
}

/* The scratch buffer gives callbacks aligned bytes. */
static ramify_status pack_element(const struct records *records, const ramify_field *field,
                                  size_t position, struct buffer *packed, struct buffer *scratch)
{
    const void *element = element_of(records, field, position);
    uint64_t length = field->size > 0 ? field->size : FIRST_SCRATCH;

    if (field->pack == NULL)
        return put(packed, element, length) ? RAMIFY_OK : RAMIFY_ERR_NO_MEMORY;
    do {
        if (!reserve(scratch, length))
            return RAMIFY_ERR_NO_MEMORY;
        length = field->pack(element, scratch->bytes,
                             field->size > 0 ? field->size : scratch->capacity, field->argument);
    } while (field->size == 0 && length > scratch->capacity);
    if (field->size > 0 && length != field->size)
        return REFUSE("%s: `pack` of field %td made %" PRIu64 " bytes of an element of %zu",
                      records->function, field - records->fields, length, field->size);
    return (field->size > 0 || put(packed, &length, sizeof(length))) &&
                   put(packed, scratch->bytes, length)
               ? RAMIFY_OK
               : RAMIFY_ERR_NO_MEMORY;
}

/* Exact, if all fields have a fixed size. Fails if it overflows. */
static bool least_length(const struct records *records, size_t *length)
{
    size_t record = 0;

    for (size_t i = 0; i < records->field_count; i++) {
        size_t size = records->fields[i].size;

        if (__builtin_add_overflow(record, size > 0 ? size : sizeof(uint64_t), &record))
            return false;
    }
    return !__builtin_mul_overflow(record, records->count, length);
}

static ramify_status pack_all(const struct records *records, struct buffer *packed)
{
    struct buffer scratch = { 0 };
    ramify_status status = RAMIFY_OK;

    for (size_t position = 0; status == RAMIFY_OK && position < records->count; position++)
        for (size_t i = 0; status == RAMIFY_OK && i < records->field_count; i++)
            status = pack_element(records, &records->fields[i], position, packed, &scratch);
    free(scratch.bytes);
    return status;
}

ramify_status records_pack(const struct records *records, struct parcel *parcel)
{
    struct buffer packed = { 0 };
    ramify_status status = RAMIFY_OK;
    size_t length;

    if (!fields_are_usable(records, true))
        return RAMIFY_ERR_INVALID;

    bool fits = least_length(records, &length), is_dense = fits && are_dense(records, true);
    bool is_lent = is_dense && records->are_lent;

    if (!is_lent && (!fits || !reserve(&packed, length)))
        status = RAMIFY_ERR_NO_MEMORY;
    else if (!is_dense)
        status = pack_all(records, &packed);
    else if (!is_lent)
        put(&packed, element_of(records, records->fields, 0), length);
    if (status == RAMIFY_ERR_NO_MEMORY)
        log_error("%s: out of memory for a copy of %zu records", records->function, records->count);
    if (status != RAMIFY_OK) {
        free(packed.bytes);
        return status;
    }
    parcel->owned = packed.bytes;
    parcel->data = is_lent ? element_of(records, records->fields, 0) : packed.bytes;
    parcel->length = is_lent ? length : packed.length;
    parcel->count = records->count;
    parcel->signature = signature_of(records);
    return RAMIFY_OK;
}

struct reader {
    const unsigned char *bytes;
    size_t offset, length;
};

/* Fails, where the message ends first. */
static bool read_element(struct reader *reader, const ramify_field *field, const void **bytes,
                         uint64_t *length)
{
    *length = field->size;
    if (field->size == 0) {
        if (reader->length - reader->offset < sizeof(*length))
            return false;
        memcpy(length, reader->bytes + reader->offset, sizeof(*length));
        reader->offset += sizeof(*length);
    }
    if (reader->length - reader->offset < *length)
        return false;
    *bytes = reader->bytes + reader->offset;
    reader->offset += *length;
    return true;
}

static void unpack_element(const struct records *records, const ramify_field *field,
                           size_t position, const void *bytes, size_t length, void *scratch)
{
    ramify_unpack unpack = unpacker_of(records, field);

    if (unpack == NULL)
        memcpy(element_of(records, field, position), bytes, length);
    else if (unpack != ramify_merge_ignore)
        unpack(element_of(records, field, position), memcpy(scratch, bytes, length), length,
               field->argument);
}

/* Without a scratch buffer it only checks the message, and finds how long that must be. */
static bool walk(const struct records *records, const ramify_message *message, size_t position,
                 void *scratch, size_t *longest)
{
    struct reader reader = { message->data, 0, message->length };
    const void *bytes;
    uint64_t length;

    for (size_t end = position + message->count; position < end; position++)
        for (size_t i = 0; i < records->field_count; i++) {
            if (!read_element(&reader, &records->fields[i], &bytes, &length))
                return false;
            if (length > *longest && unpacker_of(records, &records->fields[i]) != NULL)
                *longest = length;
            if (scratch != NULL)
                unpack_element(records, &records->fields[i], position, bytes, length, scratch);
        }
    return reader.offset == reader.length;
}

static bool has_these_fields(const struct records *records, const struct delivery *delivery,
                             bool is_dense, size_t *longest)
{
    struct records part = *records;
    size_t length;

    part.count = delivery->message.count;
    if (delivery->signature == signature_of(records) &&
        (is_dense ? least_length(&part, &length) && length == delivery->message.length
                  : walk(records, &delivery->message, 0, NULL, longest)))
        return true;
    log_error("%s: message %zu from rank %d %s", records->function, delivery->message.index,
              delivery->message.source,
              delivery->signature == 0 ? "is a plain buffer, not records"
                                       : "was made of other fields");
    return false;
}

ramify_status records_unpack(const struct records *records, const struct delivery deliveries[],
                             size_t count)
{
    size_t longest = 1, position = 0;

    if (!fields_are_usable(records, false))
        return RAMIFY_ERR_INVALID;

    bool is_dense = are_dense(records, false);

    for (size_t i = 0; i < count; i++)
        if (!has_these_fields(records, &deliveries[i], is_dense, &longest))
            return RAMIFY_ERR_MISMATCH;

    void *scratch = malloc(longest);

    if (scratch == NULL) {
        log_error("%s: out of memory for an element of %zu bytes", records->function, longest);
        return RAMIFY_ERR_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        const ramify_message *message = &deliveries[i].message;

        if (!is_dense)
            walk(records, message, position, scratch, &longest);
        else if (message->count > 0) /* an allocator may have put it just there */
            memmove(element_of(records, records->fields, position), message->data, message->length);
        position += message->count;
    }
    free(scratch);
    return RAMIFY_OK;
}
