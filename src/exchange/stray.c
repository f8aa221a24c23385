/* Protocol messages for an epoch that has ended here, or that will never start. */
#include <inttypes.h>
#include <stdlib.h>

#include "exchange/epoch.h"
#include "util/memory.h"

static void *nowhere(struct engine_receive *receive, uint64_t length)
{
    (void)receive, (void)length;
    return NULL;
}

/* Its sender would otherwise wait for room that never comes. */
static void consume_payload(struct engine *engine, const struct protocol_message *manifest,
                            uint32_t index)
{
    struct engine_receive *receive = allocate(sizeof(*receive));

    *receive = (struct engine_receive){ .origin = manifest->receive.origin,
                                        .channel = payload_channel(manifest->key),
                                        .tag = payload_tag(manifest->key, index),
                                        .place = nowhere,
                                        .done = { free, receive } };
    engine_receive(engine, receive);
}

static void warn(const struct protocol_head *manifest, uint64_t epoch, bool has_ended)
{
    if (manifest->entry_count > 0)
        log_warning("nobody received the %" PRIu32
                    " messages that rank %d sent in exchange %" PRIu64 ", which %s",
                    manifest->entry_count, manifest->source, epoch,
                    has_ended ? "completed here without expecting them" : "never started here");
}

/* No payload has left for a manifest that is in a bundle. */
static void read_bundle(const struct protocol_message *message)
{
    for (size_t offset = sizeof(struct protocol_head), size;; offset += size) {
        const struct protocol_head *item = (const void *)(message->bytes + offset);

        size = protocol_measure(item, message->length - offset);
        if (size == 0)
            return;
        warn(item, message->key.number, false);
    }
}

void stray_read(struct engine *engine, struct protocol_message *message, bool has_ended)
{
    const struct protocol_head *head = protocol_head_of(message);

    /* With unknown senders, no rank ends an epoch before all that is for it has come. */
    if (has_ended)
        protocol_check_kind(head, message->key, PROTOCOL_KNOWS_SENDERS);
    if (head->kind == PROTOCOL_BUNDLE) {
        read_bundle(message);
        return;
    }
    warn(head, message->key.number, has_ended);
    for (uint32_t index = 0; index < head->entry_count; index++)
        if (head->entries[index].state == ENTRY_APART)
            consume_payload(engine, message, index);
}
