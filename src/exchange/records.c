#include "exchange/records.h"

#include <stdlib.h>
#include <string.h>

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
    static const struct {
        ramify_unpack function;
        size_t unit;
    } built_ins[] = {
        { ramify_merge_replace, 1 },
        { ramify_merge_add_double, sizeof(double) },
        { ramify_merge_add_float, sizeof(float) },
        { ramify_merge_add_int32, sizeof(int32_t) },
        { ramify_merge_add_int64, sizeof(int64_t) },
    };

    for (size_t i = 0; i < sizeof(built_ins) / sizeof(built_ins[0]); i++)
        if (unpacker_of(records, field) == built_ins[i].function)
            return field->size > 0 && field->size % built_ins[i].unit == 0;
    return true;
}

static const char *fault_of(const struct records *records, const ramify_field *field, bool sending)
{
    if (!sending && unpacker_of(records, field) == ramify_merge_ignore)
        return NULL;
    if (field->base == NULL && records->count > 0)
        return "its base is NULL";
    if (!sending && !suits_its_unpacker(records, field))
        return "its built-in operation needs a fixed size, and a sum a multiple of its type's";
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

/* The scratch buffer gives callbacks aligned bytes. */
static bool pack_element(const ramify_field *field, const void *element, struct buffer *packed,
                         struct buffer *scratch)
{
    if (field->size > 0)
        return put(packed, element, field->size);

    uint64_t length = FIRST_SCRATCH;

    do {
        if (!reserve(scratch, length))
            return false;
        length = field->pack(element, scratch->bytes, scratch->capacity, field->argument);
    } while (length > scratch->capacity);
    return put(packed, &length, sizeof(length)) && put(packed, scratch->bytes, length);
}

static bool reserve_least(const struct records *records, struct buffer *packed)
{
    size_t record = 0, total;

    for (size_t i = 0; i < records->field_count; i++) {
        size_t size = records->fields[i].size;

        if (__builtin_add_overflow(record, size > 0 ? size : sizeof(uint64_t), &record))
            return false;
    }
    return !__builtin_mul_overflow(record, records->count, &total) && reserve(packed, total);
}

ramify_status records_pack(const struct records *records, struct parcel *parcel)
{
    struct buffer packed = { 0 }, scratch = { 0 };

    if (!fields_are_usable(records, true))
        return RAMIFY_ERR_INVALID;

    bool fits = reserve_least(records, &packed);

    for (size_t position = 0; fits && position < records->count; position++)
        for (size_t i = 0; fits && i < records->field_count; i++)
            fits =
                pack_element(&records->fields[i],
                             element_of(records, &records->fields[i], position), &packed, &scratch);
    free(scratch.bytes);
    if (!fits) {
        free(packed.bytes);
        log_error("%s: out of memory for a copy of %zu records", records->function, records->count);
        return RAMIFY_ERR_NO_MEMORY;
    }
    parcel->data = parcel->owned = packed.bytes;
    parcel->length = packed.length;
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

ramify_status records_unpack(const struct records *records, const struct exchange *exchange)
{
    size_t longest = 1, position = 0;

    if (!fields_are_usable(records, false))
        return RAMIFY_ERR_INVALID;
    for (size_t i = 0; i < utarray_len(&exchange->deliveries); i++) {
        const struct delivery *delivery = exchange_delivery(exchange, i);

        if (delivery->signature != signature_of(records) ||
            !walk(records, &delivery->message, 0, NULL, &longest)) {
            log_error("%s: message %zu from rank %d %s", records->function, delivery->message.index,
                      delivery->message.source,
                      delivery->signature == 0 ? "is a plain buffer, not records"
                                               : "was made of other fields");
            return RAMIFY_ERR_MISMATCH;
        }
    }

    void *scratch = malloc(longest);

    if (scratch == NULL) {
        log_error("%s: out of memory for an element of %zu bytes", records->function, longest);
        return RAMIFY_ERR_NO_MEMORY;
    }
    for (size_t i = 0; i < utarray_len(&exchange->deliveries); i++) {
        walk(records, &exchange_delivery(exchange, i)->message, position, scratch, &longest);
        position += exchange_delivery(exchange, i)->message.count;
    }
    free(scratch);
    return RAMIFY_OK;
}
