/* Device memory, which the link can reach and the processor cannot. */
#ifndef RAMIFY_ENGINE_DEVICE_H
#define RAMIFY_ENGINE_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include "link/link.h"

/* The functions run under the rules of a completion. */
struct device {
    /* Between spans of one length, of which one is in the host's memory. Like memcpy(), it is done
     * when it returns, and waits for no other rank. */
    void (*copy)(struct device *device, struct span to, struct span from);

    /* Both or neither. They get whole pages of the pool. If pin() fails, copies are just slower. */
    bool (*pin)(void *bytes, size_t size, void *argument);
    void (*unpin)(void *bytes, void *argument);
    void *argument;

    uint64_t pinned_idle_limit; /* bytes that the pool may keep, since pinning is slow */

    /* The engine adds to these. */
    uint64_t in_place_bytes; /* that the link was given on the device */
    uint64_t copied_bytes;   /* between the device and the host */
};

static inline void device_copy(struct device *device, struct span to, struct span from)
{
    device->copied_bytes += to.length;
    device->copy(device, to, from);
}

#endif
