#include "starpu/seam/tags.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "util/hash.h"
#include "util/memory.h"

struct entry {
    starpu_mpi_tag_t tag;
    starpu_data_handle_t handle;
    unsigned loans;
    bool is_retired; /* its unregistration has been submitted, or waits for the loans */
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

static struct entry *find(starpu_mpi_tag_t tag)
{
    struct entry *entry;

    HASH_FIND(hh, entries, &tag, sizeof(tag), entry);
    return entry;
}

static void remove_entry(struct entry *entry)
{
    HASH_DEL(entries, entry);
    free(entry);
}

starpu_data_handle_t _starpu_mpi_tag_get_data_handle_from_tag(starpu_mpi_tag_t tag)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = find(tag);
    starpu_data_handle_t handle = entry != NULL ? entry->handle : NULL;

    pthread_mutex_unlock(&lock);
    return handle;
}

enum tag_state tags_borrow(starpu_mpi_tag_t tag, starpu_data_handle_t *handle)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = find(tag);
    enum tag_state state = entry == NULL ? TAG_UNKNOWN : entry->is_retired ? TAG_RETIRED : TAG_LENT;

    if (state == TAG_LENT) {
        entry->loans++;
        *handle = entry->handle;
    }
    pthread_mutex_unlock(&lock);
    return state;
}

bool tags_give_back(starpu_mpi_tag_t tag, starpu_data_handle_t handle)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = find(tag);
    bool is_due =
        entry != NULL && entry->handle == handle && --entry->loans == 0 && entry->is_retired;

    pthread_mutex_unlock(&lock);
    return is_due;
}

bool tags_retire(starpu_data_handle_t handle)
{
    bool is_lent = false;

    pthread_mutex_lock(&lock);

    struct entry *entry = find(starpu_mpi_data_get_tag(handle));

    if (entry != NULL && entry->handle == handle) {
        entry->is_retired = true;
        is_lent = entry->loans > 0;
    }
    pthread_mutex_unlock(&lock);
    return !is_lent;
}

/* The handle may have no tag, or have outlived a shutdown and lost its tag to another. */
void tags_clear(starpu_data_handle_t handle)
{
    pthread_mutex_lock(&lock);

    struct entry *entry = find(starpu_mpi_data_get_tag(handle));

    if (entry != NULL && entry->handle == handle)
        remove_entry(entry);
    pthread_mutex_unlock(&lock);
}

void tags_register(starpu_data_handle_t handle, starpu_mpi_tag_t tag)
{
    struct entry *entry = allocate(sizeof(*entry));

    *entry = (struct entry){ .tag = tag, .handle = handle };
    tags_clear(handle); /* its former tag */
    pthread_mutex_lock(&lock);
    if (find(tag) != NULL)
        log_fatal("tag %" PRId64 " is registered for two handles at once", tag);
    HASH_ADD(hh, entries, tag, sizeof(tag), entry);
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
