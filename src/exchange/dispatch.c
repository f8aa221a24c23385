/* The sending side of an epoch: a manifest for each recipient, and a route for each payload. */
#include <stdlib.h>
#include <string.h>

#include "exchange/account.h"
#include "exchange/epoch.h"
#include "util/compare.h"

/* For one recipient. MPI's cost of polling grows with its requests, and the engine has a window. */
enum {
    MOST_DIRECT = 16
};

struct slot {
    const struct parcel *parcel;
    const struct parcel *first; /* of those that share its buffer and travel apart */
    enum entry_state state;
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

static int by_first(const void *first, const void *second)
{
    const struct slot *a = first, *b = second;

    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->parcel, b->parcel);
}

static void sort(struct slot slots[], size_t count, int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < count; i++)
        if (compare(&slots[i - 1], &slots[i]) > 0) {
            qsort(slots, count, sizeof(*slots), compare);
            return;
        }
}

static enum entry_state state_of(const struct epoch *epoch, const struct parcel *parcel)
{
    const struct exchange *exchange = epoch->exchange;

    if (parcel->lost)
        return ENTRY_LOST;
    if (parcel->length <= (parcel->is_on_device ? 0 : PROTOCOL_MAX_INLINE))
        return ENTRY_INLINE;
    return epoch->space.has_direct_tag && !exchange->knows_senders && !exchange->has_priority &&
                   !parcel->is_on_device && parcel->length <= PROTOCOL_MAX_DIRECT
               ? ENTRY_DIRECT
               : ENTRY_APART;
}

static bool share_buffer(const struct slot *a, const struct slot *b)
{
    return a->parcel->data == b->parcel->data && a->parcel->length == b->parcel->length;
}

/* A buffer for several recipients is a multicast, which takes the engine. */
static void find_multicasts(struct slot slots[], size_t count)
{
    sort(slots, count, by_buffer);
    for (size_t i = 1; i < count; i++)
        if (slots[i - 1].state != ENTRY_LOST && slots[i].state != ENTRY_LOST &&
            slots[i].parcel->length > PROTOCOL_MAX_INLINE && share_buffer(&slots[i - 1], &slots[i]))
            slots[i - 1].state = slots[i].state = ENTRY_APART;
}

static struct entry entry_of(const struct slot *slot)
{
    const struct parcel *parcel = slot->parcel;

    return (struct entry){ parcel->length, parcel->count, parcel->signature, slot->state };
}

static void count_send(const struct epoch *epoch, const struct slot *slot)
{
    const struct engine_parts *parts = &epoch->exchanger->parts;
    int rank = epoch_engine_rank(epoch, slot->parcel->rank);

    if (epoch->exchange->is_uncounted || slot->state == ENTRY_APART || slot->state == ENTRY_LOST)
        return;
    account_send(parts, rank, slot->parcel->length);
    if (slot->state == ENTRY_DIRECT || epoch->exchange->knows_senders)
        account_hop(parts, rank, slot->parcel->length, false);
}

static void send_manifest(struct epoch *epoch, int rank, struct slot slots[], uint32_t count)
{
    size_t offset = protocol_inline_offset(count), length = offset;

    for (uint32_t i = 0, direct = 0; i < count; i++) {
        if (slots[i].state == ENTRY_DIRECT && ++direct > MOST_DIRECT)
            slots[i].state = ENTRY_APART;

        struct entry entry = entry_of(&slots[i]);

        length += entry_inline_size(&entry);
    }

    struct protocol_head *manifest = epoch_compose(epoch, PROTOCOL_MANIFEST, length);

    memset(manifest->entries, 0, length - sizeof(*manifest));
    manifest->target = rank;
    manifest->entry_count = count;
    if (epoch->exchange->misaddressed && epoch->exchange->knows_senders)
        manifest->flags |= PROTOCOL_MISADDRESSED;
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &manifest->entries[i];

        slots[i].index = i;
        *entry = entry_of(&slots[i]);
        if (entry_inline_size(entry) > 0)
            memcpy((char *)manifest + offset, slots[i].parcel->data, entry->length);
        offset += entry_inline_size(entry);
        if (entry->state == ENTRY_DIRECT)
            direct_add_send(epoch, slots[i].parcel);
        count_send(epoch, &slots[i]);
    }
    if (epoch->exchange->knows_senders)
        epoch_post(epoch, rank, manifest, length);
    else
        discovery_send(epoch, manifest, length);
}

/* Any rank may be expecting a misaddressed message, so then all get a manifest. */
static void send_manifests(struct epoch *epoch, struct slot slots[], size_t count)
{
    const struct exchange *exchange = epoch->exchange;
    bool to_all = exchange->misaddressed && exchange->knows_senders;
    uint64_t manifests = 0;

    sort(slots, count, by_rank);
    for (size_t first = 0, end = 0; to_all ? manifests < (uint64_t)exchange->size : first < count;
         first = end) {
        int rank = to_all ? (int)manifests : slots[first].parcel->rank;

        while (end < count && slots[end].parcel->rank == rank)
            end++;
        send_manifest(epoch, rank, slots + first, (uint32_t)(end - first));
        manifests++;
    }
}

/* In the order of their adding, since that of their addresses may differ from run to run. */
static void group_by_buffer(struct slot slots[], size_t count)
{
    sort(slots, count, by_buffer);
    for (size_t i = 0; i < count; i++)
        slots[i].first =
            i > 0 && share_buffer(&slots[i - 1], &slots[i]) ? slots[i - 1].first : slots[i].parcel;
    sort(slots, count, by_first);
}

static void send_payloads(struct epoch *epoch, struct slot slots[], size_t count)
{
    struct engine_recipient *recipients = epoch_take(epoch, count * sizeof(*recipients));

    group_by_buffer(slots, count);
    for (size_t next = 0; next < count;) {
        const struct parcel *first = slots[next].first;
        struct engine_message message = { .data = first->data,
                                          .datatype =
                                              first->is_on_device ? &datatype_on_device : NULL,
                                          .length = first->length,
                                          .channel = payload_channel(epoch->key),
                                          .recipients = recipients,
                                          .wish = epoch->space.wish,
                                          .interest = epoch->exchange->interest,
                                          .done = epoch_retain(epoch) };

        for (; next < count && slots[next].first == first &&
               message.recipient_count < ENGINE_MAX_RECIPIENTS;
             next++)
            recipients[message.recipient_count++] =
                (struct engine_recipient){ epoch_engine_rank(epoch, slots[next].parcel->rank),
                                           epoch->exchange->priority,
                                           payload_tag(epoch->key, slots[next].index) };
        engine_send(epoch->exchanger->engine, &message);
    }
}

void dispatch_parcels(struct epoch *epoch)
{
    const struct parcel *parcels = utarray_front(&epoch->exchange->parcels);
    size_t count = utarray_len(&epoch->exchange->parcels), direct = 0, apart = 0;
    struct slot *slots =
        count > 0 ? epoch_take(epoch, count * sizeof(*slots)) : &(struct slot){ 0 };

    for (size_t i = 0; i < count; i++) {
        slots[i] = (struct slot){ .parcel = &parcels[i], .state = state_of(epoch, &parcels[i]) };
        direct += slots[i].state == ENTRY_DIRECT;
    }
    if (direct > 1)
        find_multicasts(slots, count);
    send_manifests(epoch, slots, count);
    for (size_t i = 0; i < count; i++)
        if (slots[i].state == ENTRY_APART)
            slots[apart++] = slots[i];
    if (apart > 0)
        send_payloads(epoch, slots, apart);
}
