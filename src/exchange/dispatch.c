/* The sending side of an epoch: a manifest for each recipient, and a multicast for each buffer. */
#include <stdlib.h>
#include <string.h>

#include "exchange/epoch.h"
#include "util/compare.h"
#include "util/memory.h"

struct slot {
    const struct parcel *parcel;
    uint32_t index; /* in its manifest */
};

static int by_rank(const void *first, const void *second)
{
    const struct parcel *a = ((const struct slot *)first)->parcel,
                        *b = ((const struct slot *)second)->parcel;

    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a, b);
}

static int by_buffer(const void *first, const void *second)
{
    const struct parcel *a = ((const struct slot *)first)->parcel,
                        *b = ((const struct slot *)second)->parcel;

    if (a->data != b->data)
        return COMPARE((uintptr_t)a->data, (uintptr_t)b->data);
    return a->length != b->length ? COMPARE(a->length, b->length) : COMPARE(a, b);
}

static struct entry entry_of(const struct parcel *parcel)
{
    uint64_t most_inline = parcel->is_on_device ? 0 : PROTOCOL_MAX_INLINE;
    enum entry_state state = parcel->length > most_inline ? ENTRY_APART : ENTRY_INLINE;

    return (struct entry){ parcel->length, parcel->count, parcel->signature,
                           parcel->lost ? ENTRY_LOST : state };
}

static void send_manifest(struct epoch *epoch, int rank, struct slot slots[], uint32_t count)
{
    size_t offset = protocol_inline_offset(count), length = offset;

    for (uint32_t i = 0; i < count; i++) {
        struct entry entry = entry_of(slots[i].parcel);

        length += entry_inline_size(&entry);
    }

    struct protocol_message *message = protocol_message_create(length);
    char *bytes = memset(&message->head, 0, length);

    message->head.kind = PROTOCOL_MANIFEST;
    message->head.entry_count = count;
    if (epoch->exchange->misaddressed && epoch->exchange->knows_senders)
        message->head.flags = PROTOCOL_MISADDRESSED;
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &message->entries[i];

        slots[i].index = i;
        *entry = entry_of(slots[i].parcel);
        if (entry_inline_size(entry) > 0)
            memcpy(bytes + offset, slots[i].parcel->data, entry->length);
        offset += entry_inline_size(entry);
    }
    epoch_post(epoch, rank, message);
}

/* Any rank may be expecting a misaddressed message, so then all get a manifest. */
static uint64_t send_manifests(struct epoch *epoch, struct slot slots[], size_t count)
{
    const struct exchange *exchange = epoch->exchange;
    bool to_all = exchange->misaddressed && exchange->knows_senders;
    uint64_t manifests = 0;

    qsort(slots, count, sizeof(*slots), by_rank);
    for (size_t first = 0, end = 0; to_all ? manifests < (uint64_t)exchange->size : first < count;
         first = end) {
        int rank = to_all ? (int)manifests : slots[first].parcel->rank;

        while (end < count && slots[end].parcel->rank == rank)
            end++;
        send_manifest(epoch, rank, slots + first, (uint32_t)(end - first));
        manifests++;
    }
    return manifests;
}

static void send_payloads(struct epoch *epoch, struct slot slots[], size_t count)
{
    struct engine_recipient *recipients = allocate(count * sizeof(*recipients));

    qsort(slots, count, sizeof(*slots), by_buffer);
    for (size_t next = 0; next < count;) {
        const struct parcel *first = slots[next].parcel;
        struct engine_message message = { .data = first->data,
                                          .datatype =
                                              first->is_on_device ? &datatype_on_device : NULL,
                                          .length = first->length,
                                          .channel = payload_channel(epoch->key),
                                          .recipients = recipients,
                                          .wish = epoch->space.wish,
                                          .interest = epoch->exchange->interest,
                                          .done = epoch_retain(epoch) };

        for (; next < count && slots[next].parcel->data == first->data &&
               slots[next].parcel->length == first->length &&
               message.recipient_count < ENGINE_MAX_RECIPIENTS;
             next++)
            recipients[message.recipient_count++] =
                (struct engine_recipient){ epoch_engine_rank(epoch, slots[next].parcel->rank),
                                           epoch->exchange->priority,
                                           payload_tag(epoch->key, slots[next].index) };
        engine_send(epoch->exchanger->engine, &message);
    }
    free(recipients);
}

uint64_t dispatch_parcels(struct epoch *epoch)
{
    const struct exchange *exchange = epoch->exchange;
    struct slot *slots = allocate(utarray_len(&exchange->parcels) * sizeof(*slots));
    size_t apart = 0;

    for (size_t i = 0; i < utarray_len(&exchange->parcels); i++)
        slots[i].parcel = utarray_eltptr(&exchange->parcels, i);

    uint64_t manifests = send_manifests(epoch, slots, utarray_len(&exchange->parcels));

    for (size_t i = 0; i < utarray_len(&exchange->parcels); i++)
        if (entry_of(slots[i].parcel).state == ENTRY_APART)
            slots[apart++] = slots[i];
    send_payloads(epoch, slots, apart);
    free(slots);
    return manifests;
}
