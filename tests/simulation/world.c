#include "simulation/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "exchange/pattern_roll.h"
#include "simulation/meter.h"
#include "support/unit.h"

enum {
    TICKS_BEFORE_TIME_PASSES = 60, /* more than a short stall takes */
    TICKS_OF_COMPUTING = 150,      /* enough for several searches for a deadlock */
    TICKS_OF_A_HANG = 5000,
};

struct world world;

void world_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

const unsigned char *world_bytes(int value)
{
    static unsigned char pool[VALUES + LONGEST_MESSAGE];
    static bool is_filled;

    for (uint64_t seed = 1, i = 0; !is_filled && i < sizeof(pool); i++)
        pool[i] = (unsigned char)draw(&seed, 256);
    is_filled = true;
    return pool + value;
}

void world_note_completion(struct rank *rank, bool unblocks)
{
    rank->unfinished--;
    rank->is_blocked &= !unblocks;
    world.digest = world.digest * 1000003 + (uint64_t)rank->number +
                   (uint64_t)(network_time(world.network) * 1e9);
}

static bool waits_elsewhere(void *rank)
{
    return ((const struct rank *)rank)->is_meeting;
}

static enum engine_work work(void *argument)
{
    const struct rank *rank = argument;

    return rank->is_blocked || rank->is_meeting ? ENGINE_IDLE : ENGINE_WORKS;
}

static void start_rank(struct rank *rank, int number)
{
    struct engine_setup setup = world.script.setup;

    rank->number = number;
    setup.program = (struct engine_program){ waits_elsewhere, work, rank };
    setup.counters = &rank->counters;
    rank->engine = engine_create(network_link(world.network, number), &setup);
    rank->exchanger = exchanger_create(rank->engine);
    rank->space.has_direct_tag = utarray_len(&world.script.actions) % 4 != 0;

    /* So few that the tags of patterns are soon used again. */
    network_link(world.network, number)->direct_tags = 1 + (HALOS + 1) * PATTERN_TAGS;
}

static void stop_rank(struct rank *rank)
{
    unsigned warnings = meter.warnings;

    REQUIRE(rank->unfinished == 0);
    exchanger_destroy(rank->exchanger);
    halo_clear(rank);
    engine_destroy(rank->engine);
    rank->engine = NULL;
    REQUIRE(meter.warnings == warnings); /* of messages that nobody received */
}

/* Returns whether the rank is done with the action. */
static bool perform(struct rank *rank, const struct action *action)
{
    if (action->rank != rank->number && action->rank != EVERY_RANK)
        return true;
    switch (action->kind) {
    case ACTION_SEND:
        ledger_send(rank, action);
        break;
    case ACTION_RECEIVE:
        ledger_receive(rank, action);
        break;
    case ACTION_CANCEL:
        ledger_cancel(rank);
        break;
    case ACTION_EXCHANGE:
        if (action->value % 5 == 0)
            return halo_perform(rank, action);
        swap_start(rank, action);
        break;
    case ACTION_COMPUTE:
        rank->computed_ticks = (rank->computed_ticks + 1) % TICKS_OF_COMPUTING;
        return rank->computed_ticks == 0;
    case ACTION_PLAIN_BARRIER:
        return meeting_plain(rank);
    case ACTION_BARRIER:
        return meeting_barrier(rank);
    }
    return true;
}

static bool run_program(struct rank *rank)
{
    size_t first = rank->next_action;

    while (!rank->is_blocked && rank->next_action < utarray_len(&world.script.actions)) {
        const struct action *action = utarray_eltptr(&world.script.actions, rank->next_action);

        if (!perform(rank, action))
            break;
        rank->next_action++;
        if (action->rank == rank->number && draw(&world.dice, 3) == 0)
            break;
    }
    if (!rank->is_blocked && first == utarray_len(&world.script.actions) && meeting_shutdown(rank))
        stop_rank(rank);
    return rank->next_action > first;
}

static bool waits(const struct rank *rank)
{
    return rank->is_blocked || rank->is_meeting || rank->exchanges > 0 ||
           (rank->is_waiving && rank->unfinished > 0) || ledger_awaits_header(rank);
}

static void excuse_if_waiting(struct rank *rank)
{
    rank->may_overdraw = rank->may_overdraw || waits(rank);
}

/* There is no deadlock unless a sender is blocked while its recipient waits for something. Sends of
 * one value may complete together, and the first of them stands at that value in the script. */
static void note_who_may_overdraw(const struct rank *sender)
{
    const struct action *last = sender->blocking_send, *send = last;

    if (last != NULL && last->message.identity != NULL)
        send = utarray_eltptr(&world.script.actions, (unsigned)last->value);
    for (; last != NULL && send <= last; send++)
        for (uint32_t i = 0; i < send->message.recipient_count; i++)
            excuse_if_waiting(&world.ranks[send->message.recipients[i].rank]);
    if (sender->exchanges > 0 || (sender->is_waiving && sender->unfinished > 0))
        for (int rank = 0; rank < world.script.ranks; rank++)
            excuse_if_waiting(&world.ranks[rank]);
}

/* Early data may exceed its limit only in what may be a deadlock, and after one warning. */
static void check_memory(const struct rank *rank)
{
    const struct engine_setup *setup = &world.script.setup;

    REQUIRE(rank->warnings <= 1);
    if (!setup->peers_listen || setup->early_limit == 0)
        return;
    note_who_may_overdraw(rank);
    if (rank->held_bytes > setup->early_limit)
        REQUIRE(rank->warnings == 1 && (rank->has_waived || rank->may_overdraw));
}

static bool tick(struct rank *rank)
{
    if (!mishap_lets_run(rank)) {
        check_memory(rank);
        return false;
    }

    unsigned warnings = meter.warnings;
    bool advanced = engine_advance(rank->engine);

    advanced |= exchanger_advance(rank->exchanger);
    advanced |= swap_answer(rank);
    advanced |= run_program(rank);
    advanced |= swap_answer(rank);
    rank->warnings += meter.warnings - warnings;
    check_memory(rank);
    if (advanced)
        mishap_note_step(rank);
    return advanced;
}

/* Where ticks are long, ranks lose patience in the midst of healthy transfers. */
static void run_ranks(void)
{
    double tick_seconds = draw(&world.dice, world.script.has_pipelines ? 2 : 4) > 0
                              ? 1e-6
                              : 1e-3 * (1 + draw(&world.dice, 20));

    for (int running = 1, quiet_ticks = 0; running > 0; quiet_ticks++) {
        running = 0;
        for (struct rank *rank = world.ranks; rank < world.ranks + world.script.ranks; rank++) {
            if (rank->engine != NULL && tick(rank))
                quiet_ticks = 0;
            running += rank->engine != NULL;
        }
        network_skip(world.network, quiet_ticks > TICKS_BEFORE_TIME_PASSES ? 0.05 : tick_seconds);
        if (quiet_ticks > TICKS_BEFORE_TIME_PASSES && mishap_resume_if_due())
            quiet_ticks = 0;
        REQUIRE(quiet_ticks < TICKS_OF_A_HANG);
    }
}

uint64_t world_run(uint64_t seed)
{
    size_t live_bytes = meter.live_bytes;

    meter_quarantine(true);
    world = (struct world){ .dice = seed };
    script_write(&world.script, &world.dice);
    world.network = network_create(world.script.ranks, ~seed);
    network_roughen(world.network);
    if (!world.script.setup.peers_listen || draw(&world.dice, 2))
        network_limit_tags(world.network, 1 + (unsigned)draw(&world.dice, 3));
    for (int rank = 0; rank < world.script.ranks; rank++)
        start_rank(&world.ranks[rank], rank);
    mishap_draw();
    run_ranks();
    for (int rank = 0; rank < world.script.ranks; rank++)
        ledger_clear(&world.ranks[rank]);
    network_destroy(world.network);
    script_clear(&world.script);
    meter_quarantine(false);
    REQUIRE(meter.live_bytes == live_bytes);
    return world.digest;
}
