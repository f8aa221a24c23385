/* Ranks that stall, stop and lag, from any of their steps on. */
#include "simulation/world.h"
#include "support/unit.h"

enum {
    LONGEST_BUSY_TICKS = 150, /* enough for time to pass, and for its peers to lose patience */
    LONGEST_PAUSE = 400,
    SLOWDOWN = 10,
};

void mishap_draw(void)
{
    bool has_any = world.script.has_pipelines || draw(&world.dice, 2);

    for (int count = has_any ? 1 + draw(&world.dice, 3) : 0; count > 0; count--) {
        struct rank *victim = &world.ranks[draw(&world.dice, world.script.ranks)];

        victim->mishap = (enum mishap)(1 + draw(&world.dice, MISHAPS - 1));
        victim->steps_to_mishap = (uint64_t)draw(&world.dice, draw(&world.dice, 2)         ? 20
                                                              : world.script.has_pipelines ? 60
                                                                                           : 200);
    }
}

static void stop(struct rank *rank, bool is_stopped)
{
    rank->is_stopped = is_stopped;
    network_freeze(world.network, rank->number, is_stopped && draw(&world.dice, 2));
}

static bool has_begun(const struct rank *rank, enum mishap mishap)
{
    return rank->mishap == mishap && rank->steps_to_mishap == 0;
}

bool mishap_lets_run(struct rank *rank)
{
    if (has_begun(rank, MISHAP_STOP) && !rank->is_stopped)
        stop(rank, true);
    if (has_begun(rank, MISHAP_PAUSE)) {
        rank->stalled_ticks = (uint64_t)draw(&world.dice, LONGEST_PAUSE);
        rank->steps_to_mishap = (uint64_t)draw(&world.dice, 200);
    }
    if (rank->stalled_ticks == 0 && draw(&world.dice, 200) == 0)
        rank->stalled_ticks = (uint64_t)draw(&world.dice, 50);
    if (rank->stalled_ticks == 0 && has_begun(rank, MISHAP_BUSY) && draw(&world.dice, 10) == 0)
        rank->stalled_ticks = (uint64_t)draw(&world.dice, LONGEST_BUSY_TICKS);
    if (rank->stalled_ticks > 0) {
        rank->stalled_ticks--;
        return false;
    }
    if (has_begun(rank, MISHAP_SLOW))
        rank->stalled_ticks = SLOWDOWN - 1;
    return !rank->is_stopped;
}

void mishap_note_step(struct rank *rank)
{
    rank->steps_to_mishap -= rank->steps_to_mishap > 0;
}

bool mishap_resume_if_due(void)
{
    struct rank *end = world.ranks + world.script.ranks;
    bool has_resumed = false;

    for (const struct rank *rank = world.ranks; rank < end; rank++)
        if (!rank->is_stopped && ledger_is_held_up(rank))
            return false;
    for (struct rank *rank = world.ranks; rank < end; rank++)
        if (rank->is_stopped) {
            stop(rank, false);
            rank->mishap = MISHAP_NONE;
            has_resumed = true;
        }
    return has_resumed;
}
