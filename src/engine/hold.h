/* This rank's sends that wait for their recipient's program, and may thus be part of a deadlock. */
#ifndef RAMIFY_ENGINE_HOLD_H
#define RAMIFY_ENGINE_HOLD_H

#include <utlist.h>

#include "engine/message.h"

enum hold_reason {
    HOLD_DECLINED,  /* or not answered yet */
    HOLD_UNSENT,    /* its header waits in the backlog, and it has no serial */
    HOLD_UNMATCHED, /* synchronous */
};

/* Unused when zeroed. */
struct hold {
    enum hold_reason reason;
    int rank; /* ENGINE_ANYONE for recipients below a relay */
    uint64_t serial;
    struct interest interest;
    struct hold *prev, *next;
};

/* Empty when zeroed. */
struct holds {
    struct hold *list; /* oldest first */
};

static inline void hold_begin(struct holds *holds, struct hold *hold, enum hold_reason reason,
                              int rank, uint64_t serial, struct interest interest)
{
    *hold = (struct hold){ .reason = reason, .rank = rank, .serial = serial, .interest = interest };
    DL_APPEND(holds->list, hold);
}

/* It need not have begun. */
static inline void hold_end(struct holds *holds, struct hold *hold)
{
    if (hold->prev != NULL)
        DL_DELETE(holds->list, hold);
    hold->prev = NULL;
}

#endif
