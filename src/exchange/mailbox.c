/* The memory begins with the reader's count. Each slot has the writer's count as of its message, so
 * that the reader gets a short one with the same cache line. */
#include "exchange/mailbox.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

/* With more slots, the writer reads the reader's count less often. Each number is a power of 2. */
enum {
    FEWEST_SLOTS = 2,
    MOST_SLOTS = 16,
    AMPLE_SIZE = 16 << 10,
};

_Static_assert(ATOMIC_INT_LOCK_FREE == 2, "a lock would be one process's own");

struct slot {
    atomic_uint count;
    alignas(max_align_t) unsigned char bytes[];
};

struct mailbox mailbox_over(unsigned char *memory, size_t length)
{
    size_t lines = (sizeof(struct slot) + length + MAILBOX_ALIGNMENT - 1) / MAILBOX_ALIGNMENT;
    struct mailbox mailbox = { .length = length,
                               .slot_size = lines * MAILBOX_ALIGNMENT,
                               .slots = MOST_SLOTS };

    mailbox.memory = memory;
    while (mailbox.slots > FEWEST_SLOTS && mailbox.slots * mailbox.slot_size > AMPLE_SIZE)
        mailbox.slots /= 2;
    return mailbox;
}

size_t mailbox_size(size_t length)
{
    struct mailbox mailbox = mailbox_over(NULL, length);

    return MAILBOX_ALIGNMENT + mailbox.slots * mailbox.slot_size;
}

static atomic_uint *readers_count(const struct mailbox *mailbox)
{
    return (atomic_uint *)(void *)mailbox->memory;
}

static struct slot *next_slot(const struct mailbox *mailbox)
{
    return (struct slot *)(void *)(mailbox->memory + MAILBOX_ALIGNMENT +
                                   (mailbox->count & (mailbox->slots - 1)) * mailbox->slot_size);
}

bool mailbox_put(struct mailbox *mailbox, const void *bytes)
{
    struct slot *slot = next_slot(mailbox);

    if (mailbox->count - mailbox->taken == mailbox->slots)
        mailbox->taken = atomic_load_explicit(readers_count(mailbox), memory_order_acquire);
    if (mailbox->count - mailbox->taken == mailbox->slots)
        return false;
    memcpy(slot->bytes, bytes, mailbox->length);
    atomic_store_explicit(&slot->count, ++mailbox->count, memory_order_release);
    return true;
}

bool mailbox_take(struct mailbox *mailbox, void *bytes)
{
    struct slot *slot = next_slot(mailbox);

    if (atomic_load_explicit(&slot->count, memory_order_acquire) != mailbox->count + 1)
        return false;
    memcpy(bytes, slot->bytes, mailbox->length);
    atomic_store_explicit(readers_count(mailbox), ++mailbox->count, memory_order_release);
    return true;
}
