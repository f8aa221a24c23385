/*
 * A stand-in for a GPU and a GPU-aware MPI. Its allocations are views with no access rights, so a
 * touch by the processor crashes. The bytes lie elsewhere, for its runtime and MPI layer alone.
 */
#ifndef RAMIFY_TESTS_STAND_IN_H
#define RAMIFY_TESTS_STAND_IN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    STAND_IN_DEVICES = 2,
    STAND_IN_NO_DEVICE = -1,
};

struct stand_in_counts {
    atomic_size_t copied_bytes;   /* between host and device, by the runtime or by MPI */
    atomic_size_t unpinned_bytes; /* of those that MPI copied, in copies of a page or more */
    atomic_size_t pins, unpins;
    atomic_int device_at_mpi_init; /* of the thread that started MPI */
};

/* Programs that also run on a real GPU find no counts there. */
extern struct stand_in_counts stand_in_counts __attribute__((weak));

/* Between the stand-in's own files. */

extern _Thread_local int stand_in_selected;

/* STAND_IN_NO_DEVICE for the host's memory. */
int stand_in_device_of(const void *address);

/* Where the bytes of any address really lie. */
void *stand_in_reach(const void *address);

bool stand_in_is_pinned(const void *address, size_t size);

#endif
