#include "engine/fence.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/memory.h"

struct fence {
    struct transit transit;
    struct completion done;
};

static void pass_fences(struct transits *transits)
{
    while (transits->list != NULL && transits->list->can_end == NULL) {
        struct fence *fence = CONTAINER_OF(transits->list, struct fence, transit);

        DL_DELETE(transits->list, &fence->transit);
        transits->fences--;
        completion_run(fence->done);
        free(fence);
    }
}

bool transit_always_ends(const struct transit *transit, const bool listeners[])
{
    (void)transit, (void)listeners;
    return true;
}

void transit_begin(struct transits *transits, struct transit *transit, transit_test *can_end)
{
    transit->can_end = can_end;
    DL_APPEND(transits->list, transit);
}

void transit_end(struct transits *transits, struct transit *transit)
{
    DL_DELETE(transits->list, transit);
    pass_fences(transits);
}

/* What the fence awaits moves to the front, so earlier fences await no less than they did. */
void fence_start(struct transits *transits, const bool listeners[], struct completion done)
{
    struct fence *fence = allocate(sizeof(*fence));
    struct transit *awaited = NULL, *transit, *next;

    DL_FOREACH_SAFE (transits->list, transit, next)
        if (listeners == NULL ||
            (transit->can_end != NULL && transit->can_end(transit, listeners))) {
            DL_DELETE(transits->list, transit);
            DL_APPEND(awaited, transit);
        }
    *fence = (struct fence){ .done = done };
    transits->fences++;
    DL_APPEND(awaited, &fence->transit);
    DL_CONCAT(awaited, transits->list);
    transits->list = awaited;
    pass_fences(transits);
}
