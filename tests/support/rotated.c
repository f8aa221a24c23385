#include "support/rotated.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

/* The longest contiguous piece of the span from this offset on. */
static struct span piece_at(struct span span, size_t offset)
{
    size_t first = span.type != NULL ? span.length / 2 : span.length;

    if (offset < first)
        return (struct span){ (char *)span.bytes + (span.length - first) + offset, first - offset,
                              NULL };
    return (struct span){ (char *)span.bytes + (offset - first), span.length - offset, NULL };
}

static void copy_part(struct span to, size_t to_offset, struct span from, size_t from_offset,
                      size_t length)
{
    for (size_t done = 0, part; done < length; done += part) {
        struct span target = piece_at(to, to_offset + done),
                    source = piece_at(from, from_offset + done);

        part = target.length < source.length ? target.length : source.length;
        memcpy(target.bytes, source.bytes, part);
    }
}

void span_copy(struct span to, struct span from)
{
    copy_part(to, 0, from, 0, from.length);
}

struct span rotated_span(struct rotated *rotated)
{
    return (struct span){ rotated->bytes, rotated->length,
                          rotated->kind != ROTATED_NOT ? rotated : NULL };
}

static struct span describe(void *data)
{
    return rotated_span(data);
}

static void gather(void *data, struct range range, void *bytes)
{
    copy_part((struct span){ bytes, range.length, NULL }, 0, describe(data), range.offset,
              range.length);
}

static void scatter(void *data, struct range range, const void *bytes)
{
    copy_part(describe(data), range.offset, (struct span){ (void *)bytes, range.length, NULL }, 0,
              range.length);
}

static void *reserve(void *data)
{
    return allocate(((struct rotated *)data)->length);
}

static void *pack(void *data)
{
    struct rotated *rotated = data;
    unsigned char *packed = reserve(rotated);

    gather(rotated, (struct range){ 0, rotated->length }, packed);
    for (size_t i = 0; rotated->varies && rotated->packs > 0 && i < rotated->length; i++)
        packed[i] += (unsigned char)rotated->packs;
    rotated->packs++;
    return packed;
}

static void discard(void *data, void *packed)
{
    explicit_bzero(packed, ((struct rotated *)data)->length);
    free(packed);
}

static void unpack(void *data, void *packed)
{
    scatter(data, (struct range){ 0, ((struct rotated *)data)->length }, packed);
    discard(data, packed);
}

const struct datatype *rotated_datatype(const struct rotated *rotated)
{
    static const struct datatype datatypes[] = {
        [ROTATED_STRIDED] = { describe, gather, scatter, NULL, NULL, NULL, NULL, NULL },
        [ROTATED_IRREGULAR] = { describe, NULL, NULL, pack, discard, reserve, unpack, NULL },
        [ROTATED_OPAQUE] = { NULL, NULL, NULL, pack, discard, reserve, unpack, NULL },
    };

    return rotated->kind != ROTATED_NOT ? &datatypes[rotated->kind] : NULL;
}

void *rotated_data(struct rotated *rotated)
{
    return rotated->kind != ROTATED_NOT ? (void *)rotated : rotated->bytes;
}
