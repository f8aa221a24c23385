#include "engine/source.h"

#include <stdlib.h>

#include "util/memory.h"

enum {
    WORD_BITS = 64
};

void source_open_own(struct source *source, const struct engine_message *message,
                     struct completion released)
{
    buffer_wrap(&source->own, source->staging->pool, (void *)message->data, message->datatype,
                message->length, released);
    source->buffer = &source->own;
}

void source_open_relayed(struct source *source, struct buffer *buffer,
                         const struct envelope *envelope)
{
    source->buffer = buffer_ref(buffer);
    source->landed =
        allocate_zeroed(envelope_segment_count(envelope) / WORD_BITS + 1, sizeof(uint64_t));
}

void source_close(struct source *source)
{
    struct buffer *buffer = source->buffer;

    if (source->is_packed)
        source_discard_packed(source);
    free(source->landed);
    source->landed = NULL;
    source->buffer = NULL;
    if (buffer != NULL)
        buffer_unref(buffer);
}

bool source_has_segment(const struct source *source, uint64_t segment)
{
    if (source->landed == NULL)
        return source->buffer != NULL;
    return (source->landed[segment / WORD_BITS] >> segment % WORD_BITS & 1) != 0;
}

bool source_note_landed(struct source *source, uint64_t segment)
{
    if (source_has_segment(source, segment))
        return false;
    source->landed[segment / WORD_BITS] |= UINT64_C(1) << segment % WORD_BITS;
    return true;
}

struct copy {
    struct buffer buffer;
    struct staging *staging;
};

static void copy_released(void *argument)
{
    struct copy *copy = argument;

    copy->staging->copied -= copy->buffer.length - copy->buffer.start;
    free(copy);
}

struct buffer *staging_reserve(struct staging *staging, struct range range)
{
    if (range.length > staging->limit - staging->copied)
        return NULL;

    struct copy *copy = allocate(sizeof(*copy));

    copy->staging = staging;
    staging->copied += range.length;
    buffer_allocate(&copy->buffer, staging->pool, range.offset, range.offset + range.length,
                    (struct completion){ copy_released, copy });
    return &copy->buffer;
}

struct buffer *source_copy(struct source *source, struct range range)
{
    struct buffer *copy = staging_reserve(source->staging, range);

    if (copy != NULL)
        buffer_copy(copy, source->buffer);
    return copy;
}

void source_move_to_copy(struct source *source, uint64_t offset)
{
    struct buffer *relayed = source->buffer;
    struct buffer *copy = source_copy(source, (struct range){ offset, relayed->length - offset });

    if (copy == NULL)
        return;
    source->buffer = copy;
    buffer_unref(relayed);
}

bool source_holds_receive(const struct source *source)
{
    return source->buffer != &source->own && source->buffer->form != BUFFER_POOLED;
}

bool source_must_pack(const struct source *source, uint64_t length)
{
    return source->buffer == &source->own && buffer_must_pack(source->buffer, length);
}

/* One is always allowed, whatever its size. */
bool source_may_pack(const struct source *source)
{
    const struct staging *staging = source->staging;

    return source->is_packed || staging->packed == 0 ||
           staging->packed + source->own.length <= staging->limit / 2;
}

void source_pack(struct source *source)
{
    buffer_pack(&source->own);
    source->staging->packed += source->own.length;
    source->is_packed = source->is_counted = true;
}

void source_discount(struct source *source)
{
    if (source->is_counted)
        source->staging->packed -= source->own.length;
    source->is_counted = false;
}

void source_discard_packed(struct source *source)
{
    buffer_discard_packed(&source->own);
    source_discount(source);
    source->is_packed = false;
}
