#include "exchange/protocol.h"

#include <inttypes.h>
#include <limits.h>

#include "util/log.h"

enum {
    ANSWER_SHIFT = 62
};

_Static_assert(sizeof(struct protocol_head) == 16 && sizeof(struct entry) == 24,
               "a protocol message must have no padding");

size_t protocol_measure(const struct protocol_head *head, size_t room)
{
    if (room < sizeof(*head) || (head->kind != PROTOCOL_MANIFEST && head->kind != PROTOCOL_NOTICE))
        return 0;

    size_t end = protocol_inline_offset(head->entry_count);

    for (uint32_t i = 0; i < head->entry_count && end <= room; i++) {
        const struct entry *entry = &head->entries[i];

        if (entry->state > ENTRY_LOST ||
            (entry->state == ENTRY_INLINE && entry->length > PROTOCOL_MAX_INLINE) ||
            (entry->state == ENTRY_DIRECT &&
             (entry->length == 0 || entry->length > PROTOCOL_MAX_DIRECT)))
            return 0;
        end += entry_inline_size(entry);
    }
    return end <= room ? end : 0;
}

uint64_t protocol_payload_bytes(const struct protocol_head *head)
{
    uint64_t bytes = 0;

    for (uint32_t i = 0; i < head->entry_count && (head->flags & PROTOCOL_UNCOUNTED) == 0; i++)
        bytes += head->entries[i].state == ENTRY_INLINE ? head->entries[i].length : 0;
    return bytes;
}

void protocol_check_kind(const struct protocol_head *head, struct epoch_key epoch, unsigned flags)
{
    unsigned differences = (head->flags ^ flags) & (PROTOCOL_KNOWS_SENDERS | PROTOCOL_ASKS);

    if (differences != 0)
        log_fatal("exchange %" PRIu64 " has %s here, but not on rank %d: ranks must start the same "
                  "exchanges in the same order",
                  epoch.number,
                  differences == PROTOCOL_ASKS
                      ? (flags & PROTOCOL_ASKS ? "a responder" : "plain messages")
                      : (flags & PROTOCOL_KNOWS_SENDERS ? "known senders" : "unknown senders"),
                  head->source);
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

void protocol_send(struct engine *engine, int rank, struct epoch_key epoch, struct span bytes,
                   struct interest interest, struct completion done)
{
    post(engine, rank, epoch, ANSWER_NONE,
         (struct engine_message){
             .data = bytes.bytes, .length = bytes.length, .interest = interest, .done = done });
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
