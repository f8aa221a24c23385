#include "engine/overdraft.h"

enum {
    /* A sender's time to go on once it is rid of what blocked it, how long its spare lasts, and how
     * long it must stay free for the deadlock to be over. */
    TICKS_TO_REACT = 2,
    TICKS_OF_SPARE = 16,
    TICKS_OF_DEADLOCK = 2 * WAIT_TICKS_OF_A_STALL,
};

/* A deadlock is also over once this rank has had something that it long waited for. */
void overdraft_update(struct overdraft *overdraft, const struct waits *waits)
{
    uint64_t free_ticks = overdraft->awaited == 0 ? waits->control->tick - overdraft->landed_in : 0;

    if (overdraft->old_endings != waits->old_endings || free_ticks > TICKS_OF_DEADLOCK)
        overdraft->bytes = 0;
    if (overdraft->bytes == 0 || free_ticks > TICKS_OF_SPARE)
        overdraft->spare = 0;
    overdraft->old_endings = waits->old_endings;
}

bool overdraft_may_grow(const struct overdraft *overdraft, uint64_t search_tick)
{
    return overdraft->awaited == 0 && search_tick >= overdraft->landed_in + TICKS_TO_REACT;
}

void overdraft_grow(struct overdraft *overdraft, int64_t bytes)
{
    overdraft->spare = overdraft->bytes + bytes;
}

bool overdraft_draw(struct overdraft *overdraft, int64_t bytes)
{
    if (bytes > overdraft->spare)
        return false;
    overdraft->spare -= bytes;
    overdraft->bytes += bytes;
    return true;
}

void overdraft_note_granted(struct overdraft *overdraft, uint64_t tick)
{
    overdraft->landed_in = tick;
}

void overdraft_await(struct overdraft *overdraft)
{
    overdraft->awaited++;
}

void overdraft_note_landed(struct overdraft *overdraft, uint64_t tick)
{
    overdraft->awaited--;
    overdraft->landed_in = tick;
}
