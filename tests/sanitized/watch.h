/* A PMPI layer, preloaded under the sanitizers. They cannot tell Ramify's MPI objects from MPI's
 * own memory, nor see for how long MPI may use a buffer. It is loaded into programs without MPI
 * too, so it only calls MPI's functions: their addresses, and predefined handles, would be needed
 * as it loads. */
#ifndef RAMIFY_TESTS_WATCH_H
#define RAMIFY_TESTS_WATCH_H

#include <stdbool.h>
#include <stdint.h>

#include <mpi.h>

#define CALLER __builtin_return_address(0)

#pragma GCC visibility push(hidden)

/* objects.c: the MPI objects that exist. One that outlives MPI_Finalize() fails the program. */

enum kind {
    COMMUNICATOR,
    DATATYPE,
    ERROR_HANDLER,
    GROUP,
    INFO,
    KEYVAL,
    MESSAGE,
    OPERATION,
    REQUEST,
};

struct object {
    struct object *next;
    enum kind kind;
    uintptr_t handle;
    int references; /* MPI may hand out one handle several times */
    void *creator;
    const int *variable; /* of a keyval, if that is static */

    /* Of a request that uses a buffer. */
    struct agent *agent;
    const char *first_byte;
};

bool is_ramify(void *code);

/* The sanitizers cannot see this lock, so it orders nothing for them. The next three need it. */
void objects_lock(void);
void objects_unlock(void);

struct object *object_add(enum kind kind, uintptr_t handle, void *creator);
struct object *object_find(enum kind kind, uintptr_t handle);
void object_drop(struct object *object);

/* lifetimes.c: these take the lock, and pass over objects that are not Ramify's. */
void note_made(enum kind kind, uintptr_t handle, void *caller);
void note_freed(enum kind kind, uintptr_t handle);

/* accesses.c: what MPI does to buffers, shown to whichever sanitizer there is. */

struct access {
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    bool writes;
};

void access_now(struct access access, void *caller);

/* Between these two, a conflicting access by any thread is a race, and the buffer may not be freed.
 * They need the lock. */
void access_begin(struct object *request, struct access access, void *caller);
void access_end(struct object *request);

#pragma GCC visibility pop

#endif
