/* The backend's barrier and shutdown, step by step, with MPI's collectives played by counters. */
#include "simulation/world.h"

typedef bool stage(struct rank *rank); /* returns whether the next may follow */

static void unblock(void *rank)
{
    ((struct rank *)rank)->is_blocked = false;
}

static bool waive(struct rank *rank)
{
    rank->is_waiving = rank->has_waived = true;
    engine_waive_limit(rank->engine, true);
    return true;
}

static bool end_waiver(struct rank *rank)
{
    rank->is_waiving = false;
    engine_waive_limit(rank->engine, false);
    return true;
}

static void flushed(void *rank)
{
    ledger_check_flush(rank);
    unblock(rank);
}

static bool flush(struct rank *rank)
{
    rank->activity = exchanger_activity(rank->exchanger);
    rank->is_blocked = true;
    engine_flush(rank->engine, NULL, (struct completion){ flushed, rank });
    return true;
}

static bool fence(struct rank *rank)
{
    rank->is_blocked = true;
    engine_fence(rank->engine, NULL, (struct completion){ unblock, rank });
    return true;
}

static bool arrive(struct rank *rank)
{
    rank->meetings++;
    if (world.arrivals++ % (uint64_t)world.script.ranks == 0)
        world.votes[rank->meetings % 2] = false;
    return true;
}

static bool await_the_others(struct rank *rank)
{
    rank->is_meeting = world.arrivals < rank->meetings * (uint64_t)world.script.ranks;
    return !rank->is_meeting;
}

static bool vote(struct rank *rank)
{
    arrive(rank);
    world.votes[rank->meetings % 2] |=
        !engine_is_settled(rank->engine) || rank->activity != exchanger_activity(rank->exchanger);
    return true;
}

/* Returns whether the list has ended. */
static bool step(struct rank *rank, stage *const stages[])
{
    if (stages[rank->stage] == NULL) {
        rank->stage = 0;
        return true;
    }
    rank->stage += stages[rank->stage](rank);
    return false;
}

bool meeting_plain(struct rank *rank)
{
    return step(rank, (stage *const[]){ arrive, await_the_others, NULL });
}

bool meeting_barrier(struct rank *rank)
{
    if (!step(rank, (stage *const[]){ waive, flush, fence, arrive, await_the_others, end_waiver,
                                      fence, NULL }))
        return false;
    ledger_check_barrier(rank);
    rank->barriers++;
    return true;
}

bool meeting_shutdown(struct rank *rank)
{
    return step(rank, (stage *const[]){ waive, flush, arrive, await_the_others, fence, vote,
                                        await_the_others, NULL }) &&
           !world.votes[rank->meetings % 2];
}
