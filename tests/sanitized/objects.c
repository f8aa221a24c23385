#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "watch.h"

enum {
    BUCKETS = 16381, /* a prime, since handles are aligned */
    MOST_OBJECTS = 1 << 20,
};

/* Not on the heap, which the sanitizers watch. */
static struct object objects[MOST_OBJECTS], *buckets[BUCKETS], *spare;
static int used;
static atomic_flag lock = ATOMIC_FLAG_INIT;

/* The stock backend has the same name as Ramify's, but lies in no build tree. A test that
 * intercepts Ramify's calls passes them on from a function with MPI's name. */
bool is_ramify(void *code)
{
    Dl_info place;

    if (dladdr(code, &place) == 0)
        return false;
    return strstr(place.dli_fname, "/libramify") != NULL ||
           (strstr(place.dli_fname, "/.libs/") != NULL &&
            strstr(place.dli_fname, "/libstarpumpi") != NULL) ||
           (place.dli_sname != NULL && strncmp(place.dli_sname, "MPI_", 4) == 0);
}

void objects_lock(void)
{
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
}

void objects_unlock(void)
{
    atomic_flag_clear(&lock);
}

static struct object **link_to(enum kind kind, uintptr_t handle)
{
    struct object **link = &buckets[handle % BUCKETS];

    while (*link != NULL && ((*link)->kind != kind || (*link)->handle != handle))
        link = &(*link)->next;
    return link;
}

struct object *object_find(enum kind kind, uintptr_t handle)
{
    return *link_to(kind, handle);
}

struct object *object_add(enum kind kind, uintptr_t handle, void *creator)
{
    struct object **link = link_to(kind, handle);

    if (*link == NULL) {
        if (spare == NULL && used == MOST_OBJECTS) {
            fprintf(stderr, "watch: over %d MPI objects exist\n", MOST_OBJECTS);
            abort();
        }
        *link = spare != NULL ? spare : &objects[used++];
        spare = (*link)->next;
        **link = (struct object){ .kind = kind, .handle = handle, .creator = creator };
    }
    (*link)->references++;
    return *link;
}

void object_drop(struct object *object)
{
    if (--object->references > 0)
        return;
    *link_to(object->kind, object->handle) = object->next;
    object->next = spare;
    spare = object;
}

/* A keyval that a static variable still holds serves for as long as MPI runs. */
static bool is_leaked(const struct object *object)
{
    return object->references > 0 &&
           (object->variable == NULL || (uintptr_t)*object->variable != object->handle);
}

static void report_leak(const struct object *object)
{
    static const char *const names[] = {
        [COMMUNICATOR] = "communicator",
        [DATATYPE] = "datatype",
        [ERROR_HANDLER] = "error handler",
        [GROUP] = "group",
        [INFO] = "info",
        [KEYVAL] = "keyval",
        [MESSAGE] = "message",
        [OPERATION] = "operation",
        [REQUEST] = "request",
    };
    Dl_info place = { .dli_fname = "?" };

    dladdr(object->creator, &place);
    fprintf(stderr, "watch: leaked MPI %s, made at %s+%#tx\n", names[object->kind], place.dli_fname,
            (char *)object->creator - 1 - (char *)place.dli_fbase);
}

/* A program that gives up before MPI_Finalize() need not tidy. */
__attribute__((destructor)) static void check_for_leaks(void)
{
    int finalized = false, leaks = 0;

    if (used == 0 || PMPI_Finalized(&finalized) != MPI_SUCCESS || !finalized)
        return;
    for (int i = 0; i < used; i++)
        if (is_leaked(&objects[i])) {
            report_leak(&objects[i]);
            leaks++;
        }
    if (leaks > 0)
        _Exit(EXIT_FAILURE);
}
