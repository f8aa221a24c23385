/*
 * How the engine reaches a payload that is not contiguous, or lies on a device. Each function gets
 * the `data` of the message, or what the receive's place() returned, and runs under the rules of a
 * completion.
 *
 * A datatype has either gather() and scatter(), or the four functions that stage a whole payload,
 * or locate() alone. Both ends see the same bytes, whichever functions each of them uses.
 */
#ifndef RAMIFY_ENGINE_DATATYPE_H
#define RAMIFY_ENGINE_DATATYPE_H

#include <stdint.h>

#include "link/link.h"

/* Part of a payload. */
struct range {
    uint64_t offset, length;
};

struct datatype {
    /* Unless NULL: the whole payload, which fits a segment, for the link to move in place. It may
     * be asked again, and stays valid until the operation completes. */
    struct span (*describe)(void *data);

    void (*gather)(void *data, struct range range, void *bytes);
    void (*scatter)(void *data, struct range range, const void *bytes);

    /* A contiguous copy, and its end. There may be several in turn, all of the message's length. */
    void *(*pack)(void *data);
    void (*discard)(void *data, void *packed);

    /* Room for a contiguous copy, which unpack() takes back once it is filled. */
    void *(*reserve)(void *data);
    void (*unpack)(void *data, void *packed);

    /* Where a part of a payload lies on a device, for the link or a copy to use at once. The part
     * is not empty, and fits a segment. See engine_use_device(). */
    struct span (*locate)(void *data, struct range range);
};

/* For contiguous bytes on a device, whose address is the `data`. */
extern const struct datatype datatype_on_device;

static inline bool datatype_is_on_device(const struct datatype *datatype)
{
    return datatype != NULL && datatype->locate != NULL;
}

#endif
