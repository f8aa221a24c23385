#include "engine/wait.h"

#include <stdlib.h>

#include "util/memory.h"

enum {
    OLD = 2 /* ticks, since a wait may begin just before the first */
};

/* By age, as of `tick`. Ages are brought up to date only when they are looked at. */
struct wait_counts {
    uint64_t tick;
    uint64_t by_age[OLD + 1];
};

void waits_init(struct waits *waits, int ranks)
{
    *waits = (struct waits){ .counts = allocate_zeroed((size_t)ranks + 1, sizeof(*waits->counts)) };
}

void waits_destroy(struct waits *waits)
{
    free(waits->counts);
}

static unsigned age_since(const struct waits *waits, uint64_t tick)
{
    return waits->tick - tick < OLD ? (unsigned)(waits->tick - tick) : OLD;
}

static uint64_t *by_age(const struct waits *waits, int rank)
{
    struct wait_counts *counts = &waits->counts[rank - ENGINE_ANYONE];

    for (unsigned ticks = age_since(waits, counts->tick); ticks > 0; ticks--) {
        counts->by_age[OLD] += counts->by_age[1];
        counts->by_age[1] = counts->by_age[0];
        counts->by_age[0] = 0;
    }
    counts->tick = waits->tick;
    return counts->by_age;
}

void wait_begin(struct waits *waits, struct engine_wait *wait, int rank)
{
    *wait = (struct engine_wait){ rank, waits->tick };
    by_age(waits, rank)[0]++;
    waits->begun++;
}

bool wait_is_old(const struct waits *waits, const struct engine_wait *wait)
{
    return age_since(waits, wait->tick) == OLD;
}

void wait_end(struct waits *waits, const struct engine_wait *wait)
{
    by_age(waits, wait->rank)[age_since(waits, wait->tick)]--;
    waits->old_endings += wait_is_old(waits, wait);
}

bool waits_exist(const struct waits *waits, int rank)
{
    const uint64_t *counts = by_age(waits, rank);

    return counts[0] + counts[1] + counts[OLD] > 0;
}

bool waits_are_old(const struct waits *waits, int rank)
{
    return by_age(waits, rank)[OLD] > 0;
}
