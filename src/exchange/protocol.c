#include "exchange/protocol.h"

#include "util/memory.h"

_Static_assert(offsetof(struct protocol_message, entries) ==
                   offsetof(struct protocol_message, head) + sizeof(struct protocol_head),
               "a protocol message must have no padding");

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

struct protocol_message *protocol_message_create(size_t length, void *owner)
{
    struct protocol_message *message = allocate(sizeof(*message) + length);

    *message = (struct protocol_message){ .owner = owner, .length = length };
    return message;
}

size_t protocol_inline_offset(size_t entry_count)
{
    return aligned(sizeof(struct protocol_head) + entry_count * sizeof(struct entry));
}

size_t entry_inline_size(const struct entry *entry)
{
    return entry->state == ENTRY_INLINE ? aligned(entry->length) : 0;
}

bool protocol_message_is_valid(const struct protocol_message *message)
{
    const struct protocol_head *head = &message->head;

    if (message->length < sizeof(*head) || head->kind < PROTOCOL_MANIFEST ||
        head->kind > PROTOCOL_RELEASE)
        return false;

    size_t end = protocol_inline_offset(head->entry_count);

    for (uint32_t i = 0; i < head->entry_count && end <= message->length; i++) {
        const struct entry *entry = &message->entries[i];

        if (entry->state > ENTRY_LOST ||
            (entry->state == ENTRY_INLINE && entry->length > PROTOCOL_MAX_INLINE))
            return false;
        end += entry_inline_size(entry);
    }
    return end == message->length;
}

uint64_t payload_channel(struct epoch_key epoch)
{
    return ENGINE_FIRST_RESERVED_CHANNEL | epoch.space;
}

uint64_t payload_tag(struct epoch_key epoch, uint32_t index)
{
    return epoch.number << 32 | index;
}
