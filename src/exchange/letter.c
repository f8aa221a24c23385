#include "exchange/letter.h"

#include "util/memory.h"

_Static_assert(offsetof(struct letter, entries) ==
                   offsetof(struct letter, head) + sizeof(struct letter_head),
               "a letter must have no padding");

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

struct letter *letter_create(size_t length, void *owner)
{
    struct letter *letter = allocate(sizeof(*letter) + length);

    *letter = (struct letter){ .owner = owner, .length = length };
    return letter;
}

size_t letter_enclosures_offset(size_t entry_count)
{
    return aligned(sizeof(struct letter_head) + entry_count * sizeof(struct entry));
}

size_t entry_enclosure_size(const struct entry *entry)
{
    return entry->state == ENTRY_ENCLOSED ? aligned(entry->length) : 0;
}

bool letter_is_valid(const struct letter *letter)
{
    const struct letter_head *head = &letter->head;

    if (letter->length < sizeof(*head) || head->kind < LETTER_MANIFEST ||
        head->kind > LETTER_RELEASE)
        return false;

    size_t end = letter_enclosures_offset(head->entry_count);

    for (uint32_t i = 0; i < head->entry_count && end <= letter->length; i++) {
        const struct entry *entry = &letter->entries[i];

        if (entry->state > ENTRY_LOST ||
            (entry->state == ENTRY_ENCLOSED && entry->length > LETTER_LARGEST_ENCLOSURE))
            return false;
        end += entry_enclosure_size(entry);
    }
    return end == letter->length;
}

uint64_t payload_channel(struct round_key round)
{
    return ENGINE_FIRST_RESERVED_CHANNEL | round.space;
}

uint64_t payload_tag(struct round_key round, uint32_t index)
{
    return round.number << 32 | index;
}
