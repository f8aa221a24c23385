#include "engine/transit.h"

#include <stdlib.h>

#include <utlist.h>

#include "engine/draft.h"
#include "util/memory.h"

struct fence {
    struct transit transit;
    struct completion done;
};

static void pass_fences(struct engine *engine)
{
    while (engine->transits != NULL && engine->transits->can_end == NULL) {
        struct fence *fence = CONTAINER_OF(engine->transits, struct fence, transit);

        DL_DELETE(engine->transits, &fence->transit);
        completion_run(fence->done);
        free(fence);
    }
}

void transit_begin(struct engine *engine, struct transit *transit, transit_test *can_end)
{
    transit->can_end = can_end;
    DL_APPEND(engine->transits, transit);
}

void transit_end(struct engine *engine, struct transit *transit)
{
    DL_DELETE(engine->transits, transit);
    pass_fences(engine);
}

/* What the fence awaits moves to the front, so earlier fences await no less than they did. */
void engine_fence(struct engine *engine, const bool listeners[], struct completion done)
{
    struct fence *fence = allocate(sizeof(*fence));
    struct transit *awaited = NULL, *transit, *next;

    drafts_release_all(engine);
    DL_FOREACH_SAFE (engine->transits, transit, next)
        if (listeners == NULL ||
            (transit->can_end != NULL && transit->can_end(transit, listeners))) {
            DL_DELETE(engine->transits, transit);
            DL_APPEND(awaited, transit);
        }
    *fence = (struct fence){ .done = done };
    DL_APPEND(awaited, &fence->transit);
    DL_CONCAT(awaited, engine->transits);
    engine->transits = awaited;
    pass_fences(engine);
}

bool engine_in_transit(const struct engine *engine)
{
    return engine->transits != NULL || engine->drafts != NULL ||
           engine->link->is_receiving_packet(engine->link);
}
