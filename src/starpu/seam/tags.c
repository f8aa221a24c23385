#include "starpu/seam/tags.h"

#include <pthread.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/hash.h"
#include "util/memory.h"

struct entry {
    starpu_data_handle_t handle;
    starpu_mpi_tag_t tag;
    unsigned loans;
    bool is_retired;           /* its unregistration has been submitted, or waits for the loans */
    struct entry *prev, *next; /* of the same tag, newest first */
    UT_hash_handle by_handle, by_tag;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries, *newest_entries;

static struct entry *entry_of(starpu_data_handle_t handle)
{
    struct entry *entry;

    HASH_FIND(by_handle, entries, &handle, sizeof(starpu_data_handle_t), entry);
    return entry;
}

static struct entry *newest_with(starpu_mpi_tag_t tag)
{
    struct entry *entry;

    HASH_FIND(by_tag, newest_entries, &tag, sizeof(tag), entry);
    return entry;
}

/* Either may be NULL. */
static void replace_newest(struct entry *former, struct entry *newest)
{
    if (former != NULL)
        HASH_DELETE(by_tag, newest_entries, former);
    if (newest != NULL)
        HASH_ADD(by_tag, newest_entries, tag, sizeof(newest->tag), newest);
}

static void remove_entry(struct entry *entry)
{
    struct entry *newest = newest_with(entry->tag);

    if (entry == newest)
        replace_newest(entry, entry->next);
    DL_DELETE(newest, entry);
    HASH_DELETE(by_handle, entries, entry);
    free(entry);
}

starpu_data_handle_t _starpu_mpi_tag_get_data_handle_from_tag(starpu_mpi_tag_t tag)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = newest_with(tag);
    starpu_data_handle_t handle = entry != NULL ? entry->handle : NULL;

    pthread_mutex_unlock(&lock);
    return handle;
}

static bool has_preferred(const struct entry *newest, struct tag_preference preference)
{
    for (const struct entry *entry = newest; entry != NULL; entry = entry->next)
        if (preference.holds(entry->handle, preference.comm))
            return true;
    return false;
}

static enum tag_state choose(starpu_mpi_tag_t tag, struct tag_preference preference,
                             struct entry **chosen)
{
    struct entry *newest = newest_with(tag);
    bool takes_any = !has_preferred(newest, preference);
    enum tag_state state = newest != NULL ? TAG_RETIRED : TAG_UNKNOWN;

    for (struct entry *entry = newest; entry != NULL; entry = entry->next) {
        if (entry->is_retired || !(takes_any || preference.holds(entry->handle, preference.comm)))
            continue;
        if (state == TAG_FOUND)
            return TAG_AMBIGUOUS;
        state = TAG_FOUND;
        *chosen = entry;
    }
    return state;
}

bool tags_name(starpu_mpi_tag_t tag, struct tag_preference preference, starpu_data_handle_t handle)
{
    struct entry *entry = NULL;

    pthread_mutex_lock(&lock);

    bool is_named = choose(tag, preference, &entry) == TAG_FOUND && entry->handle == handle;

    pthread_mutex_unlock(&lock);
    return is_named;
}

enum tag_state tags_borrow(starpu_mpi_tag_t tag, struct tag_preference preference,
                           starpu_data_handle_t *handle)
{
    struct entry *entry = NULL;

    pthread_mutex_lock(&lock);

    enum tag_state state = choose(tag, preference, &entry);

    if (state == TAG_FOUND) {
        entry->loans++;
        *handle = entry->handle;
    }
    pthread_mutex_unlock(&lock);
    return state;
}

bool tags_give_back(starpu_data_handle_t handle)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = entry_of(handle);
    bool is_due = entry != NULL && --entry->loans == 0 && entry->is_retired;

    pthread_mutex_unlock(&lock);
    return is_due;
}

bool tags_retire(starpu_data_handle_t handle)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = entry_of(handle);
    bool is_lent = entry != NULL && entry->loans > 0;

    if (entry != NULL)
        entry->is_retired = true;
    pthread_mutex_unlock(&lock);
    return !is_lent;
}

/* The handle may have no tag, or have lost it at a shutdown. */
void tags_clear(starpu_data_handle_t handle)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = entry_of(handle);

    if (entry != NULL)
        remove_entry(entry);
    pthread_mutex_unlock(&lock);
}

void tags_register(starpu_data_handle_t handle, starpu_mpi_tag_t tag)
{
    struct entry *entry = allocate(sizeof(*entry));

    *entry = (struct entry){ .handle = handle, .tag = tag };
    pthread_mutex_lock(&lock);

    struct entry *former = entry_of(handle);

    if (former != NULL) {
        entry->loans = former->loans;
        remove_entry(former);
    }

    struct entry *newest = newest_with(tag);

    replace_newest(newest, entry);
    DL_PREPEND(newest, entry);
    HASH_ADD(by_handle, entries, handle, sizeof(starpu_data_handle_t), entry);
    pthread_mutex_unlock(&lock);
}

void tags_clear_all(void)
{
    pthread_mutex_lock(&lock);
    while (entries != NULL)
        remove_entry(entries); /* NOLINT(clang-analyzer-unix.Malloc): this moves the head on */
    pthread_mutex_unlock(&lock);
}

/* The one public function that the front end leaves to its backend. */
int starpu_mpi_comm_get_attr(MPI_Comm comm, int keyval, void *attribute_val, int *flag)
{
    static int64_t largest_tag = INT64_MAX;

    (void)comm;
    *flag = keyval == STARPU_MPI_TAG_UB;
    if (*flag)
        *(int64_t **)attribute_val = &largest_tag;
    return 0;
}
