/*
 * MPI may use a request's buffer at any time until it completes, as if from another thread. So an
 * agent makes the access: a fiber of the thread sanitizer, which follows the thread that started
 * the request, and which only the thread that completes the request follows.
 */
#include <stdio.h>
#include <stdlib.h>

#include "watch.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' interface */
#define OPTIONAL __attribute__((weak))
OPTIONAL void *__tsan_create_fiber(unsigned flags);
OPTIONAL void __tsan_destroy_fiber(void *fiber);
OPTIONAL void *__tsan_get_current_fiber(void);
OPTIONAL void __tsan_switch_to_fiber(void *fiber, unsigned flags);
OPTIONAL void __tsan_func_entry(void *caller);
OPTIONAL void __tsan_func_exit(void);
OPTIONAL void __tsan_read_range(const void *start, size_t size);
OPTIONAL void __tsan_write_range(const void *start, size_t size);
OPTIONAL void __tsan_acquire(void *address);
OPTIONAL void __tsan_release(void *address);
OPTIONAL int __asan_address_is_poisoned(const void *address);
OPTIONAL void __asan_report_load1(const void *address);
/* NOLINTEND(bugprone-reserved-identifier) */

enum {
    AGENTS = 256, /* more requests share them, and one that completes vouches for earlier ones */
    WITHOUT_ORDER = 1,
};

static struct agent {
    void *fiber;
    int requests;
} agents[AGENTS];

static int combiner_of(MPI_Datatype type)
{
    int integers, addresses, types, combiner;

    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    return combiner;
}

static MPI_Aint extent_of(MPI_Datatype type)
{
    MPI_Aint bound, extent;

    PMPI_Type_get_extent(type, &bound, &extent);
    return extent;
}

/* NOLINTBEGIN(misc-no-recursion): datatypes nest */
static void touch(uintptr_t start, MPI_Count count, MPI_Datatype type, bool writes);

/* The gaps of a datatype are other people's, such as the neighbours of a tile. */
static void touch_blocks(uintptr_t start, MPI_Datatype type, bool writes)
{
    int integer_count, address_count, type_count, combiner;

    PMPI_Type_get_envelope(type, &integer_count, &address_count, &type_count, &combiner);

    int n[integer_count + 1];
    MPI_Aint offsets[address_count + 1];
    MPI_Datatype types[type_count + 1];

    PMPI_Type_get_contents(type, integer_count, address_count, type_count, n, offsets, types);
    switch (combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        touch(start, 1, types[0], writes);
        break;
    case MPI_COMBINER_CONTIGUOUS:
        touch(start, n[0], types[0], writes);
        break;
    case MPI_COMBINER_VECTOR:
        offsets[0] = n[2] * extent_of(types[0]);
        /* fall through */
    case MPI_COMBINER_HVECTOR:
        for (int i = 0; i < n[0]; i++)
            touch(start + i * offsets[0], n[1], types[0], writes);
        break;
    case MPI_COMBINER_INDEXED:
        for (int i = 0; i < n[0]; i++)
            touch(start + n[1 + n[0] + i] * extent_of(types[0]), n[1 + i], types[0], writes);
        break;
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT:
        for (int i = 0; i < n[0]; i++)
            touch(start + offsets[i], n[1 + i], types[type_count > 1 ? i : 0], writes);
        break;
    default:
        fprintf(stderr, "watch: cannot follow a datatype with combiner %d\n", combiner);
        abort();
    }
    for (int i = 0; i < type_count; i++)
        if (combiner_of(types[i]) != MPI_COMBINER_NAMED)
            PMPI_Type_free(&types[i]);
}

static void touch(uintptr_t start, MPI_Count count, MPI_Datatype type, bool writes)
{
    MPI_Count size, first, span, extent = extent_of(type);

    PMPI_Type_size_x(type, &size);
    PMPI_Type_get_true_extent_x(type, &first, &span);
    if (count == 0 || size == 0)
        return;
    if ((size == span && (count == 1 || size == extent)) || combiner_of(type) == MPI_COMBINER_NAMED)
        (writes ? __tsan_write_range : __tsan_read_range)((void *)(start + first),
                                                          (count - 1) * extent + span);
    else if (count == 1)
        touch_blocks(start, type, writes);
    else
        for (MPI_Count i = 0; i < count; i++)
            touch(start + i * extent, 1, type, writes);
}
/* NOLINTEND(misc-no-recursion) */

void access_now(struct access access, void *caller)
{
    if (__tsan_create_fiber == NULL)
        return;
    __tsan_func_entry(caller);
    touch((uintptr_t)access.buffer, access.count, access.type, access.writes);
    __tsan_func_exit();
}

static struct agent *idlest_agent(void)
{
    struct agent *idlest = agents;

    for (struct agent *agent = agents; agent < agents + AGENTS; agent++)
        if (agent->requests < idlest->requests)
            idlest = agent;
    if (idlest->fiber == NULL)
        idlest->fiber = __tsan_create_fiber(0);
    return idlest;
}

static const char *first_byte_of(struct access access)
{
    MPI_Count first, span;

    PMPI_Type_get_true_extent_x(access.type, &first, &span);
    return access.count > 0 && span > 0 ? (const char *)((uintptr_t)access.buffer + first) : NULL;
}

/* To the thread sanitizer, free() writes only the first KiB, and the address sanitizer misses what
 * another process or a network card copies. */
static void check_still_allocated(const struct object *request)
{
    if (__asan_address_is_poisoned != NULL && request->first_byte != NULL &&
        __asan_address_is_poisoned(request->first_byte))
        __asan_report_load1(request->first_byte);
}

void access_begin(struct object *request, struct access access, void *caller)
{
    /* The requests that MPI completes at once may share a handle. */
    request->first_byte = request->references == 1 ? first_byte_of(access) : NULL;
    if (__tsan_create_fiber == NULL)
        return;
    if (request->agent == NULL) {
        request->agent = idlest_agent();
        request->agent->requests++;
    }

    void *thread = __tsan_get_current_fiber();

    __tsan_switch_to_fiber(request->agent->fiber, 0);
    access_now(access, caller);
    __tsan_release(request);
    __tsan_switch_to_fiber(thread, WITHOUT_ORDER);
}

void access_end(struct object *request)
{
    check_still_allocated(request);
    if (request->agent == NULL)
        return;
    __tsan_acquire(request);
    if (request->references == 1)
        request->agent->requests--;
}

/* The sanitizer would wait a second for them. */
__attribute__((destructor)) static void dismiss_agents(void)
{
    objects_lock();
    for (struct agent *agent = agents; agent < agents + AGENTS; agent++)
        if (agent->fiber != NULL && agent->requests == 0) {
            __tsan_destroy_fiber(agent->fiber);
            agent->fiber = NULL;
        }
    objects_unlock();
}
