#include "link/mpich_finalize.h"

#include <mpi.h>

#ifdef MPICH_VERSION
#include <pthread.h>
#include <stdlib.h>

#include <utlist.h>

#include "link/mpi_redirect.h"
#include "util/memory.h"

/* MPI cannot list attributes, so we keep track. One that is set again keeps its place. */
struct attribute {
    int key;
    struct attribute *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct attribute *newest;

static struct {
    int (*set)(MPI_Comm comm, int key, void *value);
    int (*set_from_fortran)(MPI_Comm comm, int key, void *value, int kind);
    int (*delete)(MPI_Comm comm, int key);
    int (*finalize)(void);
} mpich;

/* Returns the code. */
static int track(int code, MPI_Comm comm, int key, bool is_set)
{
    struct attribute *attribute;

    if (code != MPI_SUCCESS || comm != MPI_COMM_SELF)
        return code;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(newest, attribute, key, key);
    if (is_set && attribute == NULL) {
        attribute = allocate(sizeof(*attribute));
        attribute->key = key;
        LL_PREPEND(newest, attribute);
    } else if (!is_set && attribute != NULL) {
        LL_DELETE(newest, attribute);
        free(attribute);
    }
    pthread_mutex_unlock(&lock);
    return code;
}

static int set_attribute(MPI_Comm comm, int key, void *value)
{
    return track(mpich.set(comm, key, value), comm, key, true);
}

static int set_from_fortran(MPI_Comm comm, int key, void *value, int kind)
{
    return track(mpich.set_from_fortran(comm, key, value, kind), comm, key, true);
}

static int delete_attribute(MPI_Comm comm, int key)
{
    return track(mpich.delete(comm, key), comm, key, false);
}

static int newest_key(void)
{
    pthread_mutex_lock(&lock);
    int key = newest != NULL ? newest->key : MPI_KEYVAL_INVALID;
    pthread_mutex_unlock(&lock);
    return key;
}

/* A destructor that fails must not keep ours from running. */
static int finalize(void)
{
    for (int key; (key = newest_key()) != MPI_KEYVAL_INVALID;) {
        mpich.delete(MPI_COMM_SELF, key);
        track(MPI_SUCCESS, MPI_COMM_SELF, key, false);
    }
    return mpich.finalize();
}

void mpich_keep_locks_for_destructors(void)
{
    __typeof__(mpich.set) put;
    __typeof__(mpich.delete) delete;

    MPI_REDIRECT(MPI_Comm_set_attr, set_attribute, &mpich.set);
    MPI_REDIRECT(MPI_Attr_put, set_attribute, &put);
    if (mpi_defines("MPII_Comm_set_attr"))
        mpi_redirect_symbol("MPII_Comm_set_attr", (elf_function *)set_from_fortran,
                            (elf_function **)&mpich.set_from_fortran);
    MPI_REDIRECT(MPI_Comm_delete_attr, delete_attribute, &mpich.delete);
    MPI_REDIRECT(MPI_Attr_delete, delete_attribute, &delete);
    MPI_REDIRECT(MPI_Finalize, finalize, &mpich.finalize);
}
#else
void mpich_keep_locks_for_destructors(void)
{
}
#endif
