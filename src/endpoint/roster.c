#include "endpoint/roster.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include <utlist.h>

#include "util/elf.h"

struct roster {
    pthread_mutex_t lock;
    struct roster_entry *entries;
};

__attribute__((
    used, visibility("hidden"))) struct roster own_roster = { .lock = PTHREAD_MUTEX_INITIALIZER };

#define NOTE_TYPE 1
ELF_PUBLISH(own_roster, NOTE_TYPE);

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

static bool search_object(const struct elf_object *object, void *search)
{
    struct roster *roster = elf_published(object, NOTE_TYPE);

    if (roster != NULL)
        search_roster(roster, search);
    return false;
}

/* This copy's own endpoints must be found even if a linker script has dropped the note. */
static struct search search_process(void)
{
    struct search search = { 0 };

    search_roster(&own_roster, &search);
    elf_visit(search_object, &search);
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
