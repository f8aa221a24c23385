#include "engine/wait.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/memory.h"

enum {
    OLD = 2 /* ticks, since a wait may begin just before the first */
};

struct wait_peer {
    uint64_t count;
    uint64_t began_in; /* the tick of the latest, or 0 */
    bool is_firm;
};

void waits_init(struct waits *waits, const struct control *control)
{
    int ranks = control->link->size;

    *waits = (struct waits){ .control = control,
                             .ranks = ranks,
                             .peers = allocate_zeroed((size_t)ranks + 1, sizeof(*waits->peers)) };
}

void waits_destroy(struct waits *waits)
{
    free(waits->peers);
}

static struct wait_peer *peer_of(const struct waits *waits, int rank)
{
    return &waits->peers[rank - ENGINE_ANYONE];
}

void wait_begin(struct waits *waits, struct engine_wait *wait, int rank, struct interest interest)
{
    *wait =
        (struct engine_wait){ .rank = rank, .tick = waits->control->tick, .interest = interest };
    DL_APPEND(waits->list, wait);
    peer_of(waits, rank)->count++;
    peer_of(waits, rank)->began_in = waits->control->tick;
    waits->changes++;
}

bool wait_is_old(const struct waits *waits, const struct engine_wait *wait)
{
    return waits->control->tick >= wait->tick + OLD;
}

void wait_end(struct waits *waits, struct engine_wait *wait)
{
    struct wait_peer *peer = peer_of(waits, wait->rank);

    DL_DELETE(waits->list, wait);
    peer->count--;
    if (!wait_is_old(waits, wait))
        return;
    peer->is_firm = false; /* until a survey finds another */
    waits->old_endings++;
}

void waits_survey(struct waits *waits)
{
    for (int rank = ENGINE_ANYONE; rank < waits->ranks; rank++)
        peer_of(waits, rank)->is_firm = false;
    for (const struct engine_wait *wait = waits->list; wait != NULL && wait_is_old(waits, wait);
         wait = wait->next) {
        struct wait_peer *peer = peer_of(waits, wait->rank);

        peer->is_firm = peer->is_firm || interest_ask(wait->interest) != INTEREST_NONE;
    }
    waits->changes++;
}

bool waits_are_firm(const struct waits *waits, int rank)
{
    return peer_of(waits, rank)->is_firm;
}

bool waits_are_pending(const struct waits *waits, int rank)
{
    return waits_are_firm(waits, rank) ||
           (peer_of(waits, rank)->count > 0 && waits_began_within(waits, rank, OLD));
}

bool waits_began_within(const struct waits *waits, int rank, uint64_t ticks)
{
    uint64_t began_in = peer_of(waits, rank)->began_in;

    return began_in > 0 && waits->control->tick < began_in + ticks;
}
