/* The stand-in's memory, and the calls of CUDA's runtime that manage it. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/runtime.h"
#include "device/stand_in.h"

enum {
    SUCCESS,
    INVALID_VALUE,
    NO_MEMORY,
    MOST_PINNED = 1024,
};

/* Addresses are never used twice. The views of all devices come first, and then their bytes. */
static const size_t device_span = (size_t)64 << 30, all_views = STAND_IN_DEVICES * device_span;
static char *views;
static atomic_size_t used[STAND_IN_DEVICES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uintptr_t start, end;
} pinned[MOST_PINNED];

struct stand_in_counts stand_in_counts;
_Thread_local int stand_in_selected = STAND_IN_NO_DEVICE;

__attribute__((constructor)) static void reserve_addresses(void)
{
    views =
        mmap(NULL, 2 * all_views, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (views == MAP_FAILED) {
        perror("stand-in: mmap");
        abort();
    }
}

int stand_in_device_of(const void *address)
{
    uintptr_t offset = (uintptr_t)address - (uintptr_t)views;

    return offset < all_views ? (int)(offset / device_span) : STAND_IN_NO_DEVICE;
}

void *stand_in_reach(const void *address)
{
    return stand_in_device_of(address) != STAND_IN_NO_DEVICE ? (char *)address + all_views
                                                             : (void *)address;
}

int cudaSetDevice(int device)
{
    if (device < 0 || device >= STAND_IN_DEVICES)
        return INVALID_VALUE;
    stand_in_selected = device;
    return SUCCESS;
}

int cudaGetDevice(int *device)
{
    *device = stand_in_selected != STAND_IN_NO_DEVICE ? stand_in_selected : 0;
    return SUCCESS;
}

int cudaDeviceSynchronize(void)
{
    return SUCCESS;
}

/* The page before the bytes holds their size. */
int cudaMalloc(void **address, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = page + (size + page - 1) / page * page;
    int device;

    cudaGetDevice(&device);

    size_t offset = atomic_fetch_add(&used[device], room);
    char *view = views + (size_t)device * device_span + offset;

    if (offset + room > device_span ||
        mprotect(view + all_views, room, PROT_READ | PROT_WRITE) != 0)
        return NO_MEMORY;
    memcpy(view + all_views, &room, sizeof(room));
    *address = view + page;
    return SUCCESS;
}

int cudaFree(void *address)
{
    size_t room;

    if (address == NULL)
        return SUCCESS;
    if (stand_in_device_of(address) == STAND_IN_NO_DEVICE)
        return INVALID_VALUE;

    char *start = (char *)stand_in_reach(address) - sysconf(_SC_PAGESIZE);

    memcpy(&room, start, sizeof(room));
    madvise(start, room, MADV_DONTNEED);
    return mprotect(start, room, PROT_NONE) == 0 ? SUCCESS : INVALID_VALUE;
}

int cudaMemcpy(void *to, const void *from, size_t size, int kind)
{
    (void)kind;
    if ((stand_in_device_of(to) == STAND_IN_NO_DEVICE) !=
        (stand_in_device_of(from) == STAND_IN_NO_DEVICE))
        stand_in_counts.copied_bytes += size;
    memcpy(stand_in_reach(to), stand_in_reach(from), size);
    return SUCCESS;
}

/* Under the lock. An empty range finds a free slot. Returns MOST_PINNED if there is none. */
static int find_pinned(uintptr_t start, uintptr_t end)
{
    int slot = 0;

    while (slot < MOST_PINNED && (pinned[slot].start > start || pinned[slot].end < end))
        slot++;
    return slot;
}

bool stand_in_is_pinned(const void *address, size_t size)
{
    pthread_mutex_lock(&lock);

    int slot = find_pinned((uintptr_t)address, (uintptr_t)address + size);

    pthread_mutex_unlock(&lock);
    return slot < MOST_PINNED;
}

int cudaHostRegister(void *address, size_t size, unsigned flags)
{
    (void)flags;
    if (stand_in_is_pinned(address, 1))
        return INVALID_VALUE;
    pthread_mutex_lock(&lock);

    int slot = find_pinned(0, 0);

    if (slot < MOST_PINNED) {
        pinned[slot].start = (uintptr_t)address;
        pinned[slot].end = (uintptr_t)address + size;
        stand_in_counts.pins++;
    }
    pthread_mutex_unlock(&lock);
    return slot < MOST_PINNED ? SUCCESS : NO_MEMORY;
}

int cudaHostUnregister(void *address)
{
    pthread_mutex_lock(&lock);

    int slot = find_pinned((uintptr_t)address, (uintptr_t)address + 1);

    if (slot < MOST_PINNED) {
        pinned[slot].start = pinned[slot].end = 0;
        stand_in_counts.unpins++;
    }
    pthread_mutex_unlock(&lock);
    return slot < MOST_PINNED ? SUCCESS : INVALID_VALUE;
}
