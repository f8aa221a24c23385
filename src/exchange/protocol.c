#include "exchange/protocol.h"

#include <inttypes.h>
#include <limits.h>

#include "util/log.h"
#include "util/memory.h"

enum {
    ANSWER_SHIFT = 62
};

_Static_assert(offsetof(struct protocol_message, entries) ==
                   offsetof(struct protocol_message, head) + sizeof(struct protocol_head),
               "a protocol message must have no padding");

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

struct protocol_message *protocol_message_create(size_t length)
{
    struct protocol_message *message = allocate(sizeof(*message) + length);

    *message = (struct protocol_message){ .length = length };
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

void protocol_check_senders(const struct protocol_message *message, bool are_known)
{
    if (((message->head.flags & PROTOCOL_KNOWS_SENDERS) != 0) != are_known)
        log_fatal("exchange %" PRIu64 " has %s senders here, but not on rank %d: ranks must start "
                  "the same exchanges in the same order",
                  message->key.number, are_known ? "known" : "unknown", message->head.source);
}

static void post(struct engine *engine, int rank, struct epoch_key epoch,
                 enum protocol_answer answer, struct engine_message message)
{
    struct engine_recipient recipient = { rank, INT_MAX,
                                          (uint64_t)answer << ANSWER_SHIFT | epoch.number };

    message.channel = protocol_channel(epoch);
    message.recipients = &recipient;
    message.recipient_count = 1;
    engine_send(engine, &message);
}

void protocol_send(struct engine *engine, int rank, struct epoch_key epoch,
                   const struct protocol_message *message, struct interest interest,
                   struct completion done)
{
    post(engine, rank, epoch, ANSWER_NONE,
         (struct engine_message){ .data = &message->head,
                                  .length = message->length,
                                  .interest = interest,
                                  .done = done });
}

void protocol_ask(struct engine *engine, int rank, struct epoch_key epoch)
{
    post(engine, rank, epoch, ANSWER_NONE, (struct engine_message){ 0 });
}

void protocol_answer(struct engine *engine, int rank, struct epoch_key epoch,
                     enum protocol_answer answer)
{
    post(engine, rank, epoch, answer, (struct engine_message){ 0 });
}

uint64_t protocol_channel(struct epoch_key epoch)
{
    return ENGINE_FIRST_OPEN_CHANNEL | epoch.space;
}

struct epoch_key protocol_key(uint64_t channel, uint64_t tag)
{
    return (struct epoch_key){ channel - ENGINE_FIRST_OPEN_CHANNEL,
                               tag & ((UINT64_C(1) << ANSWER_SHIFT) - 1) };
}

enum protocol_answer protocol_answer_in(uint64_t tag)
{
    return (enum protocol_answer)(tag >> ANSWER_SHIFT);
}

uint64_t payload_channel(struct epoch_key epoch)
{
    return ENGINE_FIRST_RESERVED_CHANNEL | epoch.space;
}

uint64_t payload_tag(struct epoch_key epoch, uint32_t index)
{
    return epoch.number << 32 | index;
}
