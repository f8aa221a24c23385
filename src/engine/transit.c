#include "engine/transit.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/memory.h"

struct fence {
    struct transit transit;
    struct completion done;
};

static void pass_fences(struct engine *engine)
{
    while (engine->transits != NULL && engine->transits->is_fence) {
        struct fence *fence = CONTAINER_OF(engine->transits, struct fence, transit);

        DL_DELETE(engine->transits, &fence->transit);
        completion_run(fence->done);
        free(fence);
    }
}

void transit_begin(struct engine *engine, struct transit *transit)
{
    transit->is_fence = false;
    DL_APPEND(engine->transits, transit);
}

void transit_end(struct engine *engine, struct transit *transit)
{
    DL_DELETE(engine->transits, transit);
    pass_fences(engine);
}

void engine_fence(struct engine *engine, struct completion done)
{
    struct fence *fence = allocate(sizeof(*fence));

    *fence = (struct fence){ .transit.is_fence = true, .done = done };
    DL_APPEND(engine->transits, &fence->transit);
    pass_fences(engine);
}

bool engine_in_transit(const struct engine *engine)
{
    return engine->transits != NULL || engine->link->is_receiving_packet(engine->link);
}
