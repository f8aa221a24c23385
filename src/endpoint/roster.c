#include "endpoint/roster.h"

#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include <utlist.h>

struct roster {
    pthread_mutex_t lock;
    struct roster_entry *entries;
};

__attribute__((
    used, visibility("hidden"))) struct roster own_roster = { .lock = PTHREAD_MUTEX_INITIALIZER };

#define NOTE_NAME "Ramify"
#define NOTE_TYPE 1
#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

/* An ELF note gives the distance to this copy's roster. Unlike a symbol, it needs no export, and is
 * found in a library that was loaded with RTLD_LOCAL. */
/* clang-format off */
__asm__(".pushsection .note.ramify, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, " QUOTE_VALUE(NOTE_TYPE) "\n"
        "1: .asciz \"" NOTE_NAME "\"\n"
        "2: .balign 4\n"
        ".long own_roster - .\n"
        ".popsection");
/* clang-format on */

void roster_add(struct roster_entry *entry)
{
    pthread_mutex_lock(&own_roster.lock);
    LL_PREPEND(own_roster.entries, entry);
    pthread_mutex_unlock(&own_roster.lock);
}

void roster_remove(struct roster_entry *entry)
{
    pthread_mutex_lock(&own_roster.lock);
    LL_DELETE(own_roster.entries, entry);
    pthread_mutex_unlock(&own_roster.lock);
}

struct search {
    struct roster_entry *last;
    int64_t order[ORDER_WORDS];
};

static bool precedes(const int64_t first[], const int64_t second[])
{
    for (int word = 0; word < ORDER_WORDS; word++)
        if (first[word] != second[word])
            return first[word] < second[word];
    return false;
}

static void search_roster(struct roster *roster, struct search *search)
{
    struct roster_entry *entry;

    pthread_mutex_lock(&roster->lock);
    LL_FOREACH (roster->entries, entry)
        if (search->last == NULL || precedes(search->order, entry->order)) {
            search->last = entry;
            memcpy(search->order, entry->order, sizeof(search->order));
        }
    pthread_mutex_unlock(&roster->lock);
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void search_notes(char *notes, size_t size, size_t alignment, struct search *search)
{
    ElfW(Nhdr) header;

    for (size_t at = 0; at + sizeof(header) <= size;) {
        memcpy(&header, notes + at, sizeof(header));

        size_t name = at + sizeof(header), value = round_up(name + header.n_namesz, alignment);
        int32_t distance;

        at = round_up(value + header.n_descsz, alignment);
        if (at > size || header.n_type != NOTE_TYPE || header.n_namesz != sizeof(NOTE_NAME) ||
            memcmp(notes + name, NOTE_NAME, sizeof(NOTE_NAME)) != 0)
            continue;
        memcpy(&distance, notes + value, sizeof(distance));
        search_roster((struct roster *)(notes + value + distance), search);
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *search)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        if (segment->p_type == PT_NOTE) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            search_notes((char *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                         segment->p_align == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t),
                         search);
    }
    return 0;
}

/* This copy's own endpoints must be found even if a linker script has dropped the note. */
static struct search search_process(void)
{
    struct search search = { 0 };

    search_roster(&own_roster, &search);
    dl_iterate_phdr(search_object, &search);
    return search;
}

struct roster_entry *roster_last(void)
{
    return search_process().last;
}

int64_t roster_highest(void)
{
    return search_process().order[0];
}
