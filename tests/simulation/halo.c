/* Persistent patterns: a few that live side by side, and are made, run both ways and given up. Each
 * rank can derive the ghosts of every other from a pattern's seed. */
#include <stdlib.h>
#include <string.h>

#include "exchange/pattern_banks.h"
#include "exchange/pattern_setup.h"
#include "exchange/pattern_values.h"
#include "simulation/world.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    OWNED = 300,
    MOST_SHARES = 4,
    MOST_GHOSTS = MOST_SHARES * OWNED,
    NOBODY = -2,
    MOST_STEPS = 8,
    LONG_SERIES = 70, /* runs, so that tokens are passed */
};

struct halo {
    struct pattern pattern;
    struct rank *rank;
    uint64_t seed, runs;
    size_t ghost_count;
    ramify_ghost ghosts[MOST_GHOSTS];
    uint64_t owned[OWNED], copies[MOST_GHOSTS];
    struct pattern_setup *setup; /* while it is being made */
    bool is_running, is_awaited;
};

/* Their places are 0 to the count that it returns, in some order. */
static size_t list_ghosts(uint64_t pattern_seed, int holder, ramify_ghost ghosts[MOST_GHOSTS])
{
    uint64_t seed = pattern_seed * MOST_RANKS + (uint64_t)holder;
    size_t count = 0;

    for (int shares = draw(&seed, MOST_SHARES + 1); shares > 0; shares--) {
        int owner = draw(&seed, 8) == 0 ? NOBODY : draw(&seed, world.script.ranks);
        size_t length = 1 + (size_t)draw(&seed, draw(&seed, 3) == 0 ? OWNED : 5);
        bool is_run = draw(&seed, 2), is_upward = draw(&seed, 3) > 0;

        for (size_t i = 0; i < length; i++)
            ghosts[count + i] =
                (ramify_ghost){ owner, is_run ? OWNED - length + i : (size_t)draw(&seed, OWNED),
                                count + (is_upward ? i : length - 1 - i) };
        count += length;
    }
    return count;
}

static uint64_t value_of(const struct halo *halo, int rank, size_t index)
{
    return scramble((halo->runs * MOST_RANKS + (uint64_t)rank) * MOST_GHOSTS + index + 1);
}

/* Any other order gives another result. */
static void mix(void *element, const void *bytes, size_t length, void *argument)
{
    (void)length, (void)argument;
    *(uint64_t *)element = *(uint64_t *)element * 31 + *(const uint64_t *)bytes;
}

static void check_forward(struct halo *halo)
{
    memset(halo->owned, 0, sizeof(halo->owned));
    pattern_unpack(&halo->pattern, halo->copies);
    for (const ramify_ghost *ghost = halo->ghosts; ghost < halo->ghosts + halo->ghost_count;
         ghost++)
        REQUIRE(halo->copies[ghost->place] ==
                (ghost->owner != NOBODY ? value_of(halo, ghost->owner, ghost->index) : 0));
}

static void check_reverse(struct halo *halo)
{
    static ramify_ghost ghosts[MOST_GHOSTS], by_place[MOST_GHOSTS];
    uint64_t expected[OWNED] = { 0 };

    memset(halo->copies, 0, sizeof(halo->copies));
    pattern_merge(&halo->pattern, halo->owned, (struct merger){ .function = mix });
    for (int holder = 0; holder < world.script.ranks; holder++) {
        size_t count = list_ghosts(halo->seed, holder, ghosts);

        for (size_t i = 0; i < count; i++)
            by_place[ghosts[i].place] = ghosts[i];
        for (size_t place = 0; place < count; place++)
            if (by_place[place].owner == halo->rank->number)
                mix(&expected[by_place[place].index], &(uint64_t){ value_of(halo, holder, place) },
                    sizeof(uint64_t), NULL);
    }
    REQUIRE(memcmp(halo->owned, expected, sizeof(expected)) == 0);
}

static void note_end(void *argument)
{
    struct halo *halo = argument;

    halo->rank->exchanges--;
    world_note_completion(halo->rank, halo->is_awaited);
    halo->is_running = halo->is_awaited = false;
    if (halo->setup == NULL)
        (halo->pattern.direction == PATTERN_FORWARD ? check_forward : check_reverse)(halo);
}

static struct completion note_start(struct halo *halo)
{
    halo->is_running = true;
    halo->rank->unfinished++;
    halo->rank->exchanges++;
    return (struct completion){ note_end, halo };
}

static bool must_wait(struct halo *halo)
{
    if (halo == NULL || !halo->is_running)
        return false;
    halo->is_awaited = halo->rank->is_blocked = true;
    return true;
}

static void run(struct halo *halo, enum pattern_direction direction)
{
    bool is_forward = direction == PATTERN_FORWARD;
    uint64_t *from = is_forward ? halo->owned : halo->copies;

    halo->runs++;
    memset(halo->owned, 0, sizeof(halo->owned));
    memset(halo->copies, 0, sizeof(halo->copies));
    for (size_t i = 0; i < (is_forward ? OWNED : halo->ghost_count); i++)
        from[i] = value_of(halo, halo->rank->number, i);
    pattern_pack(&halo->pattern, direction, from);
    pattern_start(&halo->pattern, direction, from, is_forward ? halo->copies : halo->owned,
                  note_start(halo));
}

static struct halo *create(struct rank *rank, uint64_t seed)
{
    struct halo *halo = allocate_zeroed(1, sizeof(*halo));
    bool shares_memory = seed / HALOS % 2 == 0 && rank->number % 5 != 4;

    halo->rank = rank;
    halo->seed = seed;
    halo->ghost_count = list_ghosts(seed, rank->number, halo->ghosts);
    halo->setup = pattern_setup_begin(exchanger_patterns(rank->exchanger), &halo->pattern,
                                      (struct pattern_terms){ sizeof(uint64_t), OWNED, MOST_GHOSTS,
                                                              halo->ghosts, halo->ghost_count,
                                                              NOBODY, shares_memory },
                                      RAMIFY_OK);
    return halo;
}

static void advance_setup(struct halo *halo)
{
    struct exchange *exchange = pattern_setup_next(halo->setup);

    if (exchange == NULL) {
        REQUIRE(pattern_setup_end(halo->setup) == RAMIFY_OK);
        halo->setup = NULL;
        return;
    }
    pattern_setup_prepare(halo->setup);
    exchanger_start(halo->rank->exchanger, &halo->rank->space, exchange, note_start(halo));
}

static void destroy(struct halo **halo)
{
    pattern_withdraw(&(*halo)->pattern);
    pattern_clear(&(*halo)->pattern);
    free(*halo);
    *halo = NULL;
}

/* Returns whether the step is done. */
static bool take_step(struct rank *rank, struct halo **halo, uint64_t seed, bool may_destroy)
{
    if (*halo == NULL)
        *halo = create(rank, seed);
    while (!must_wait(*halo) && (*halo)->setup != NULL)
        advance_setup(*halo);
    if ((*halo)->is_running)
        return false;
    if (may_destroy && draw(&seed, 3) == 0)
        destroy(halo);
    else
        run(*halo, draw(&seed, 3) == 0 ? PATTERN_REVERSE : PATTERN_FORWARD);
    return true;
}

bool halo_perform(struct rank *rank, const struct action *action)
{
    uint64_t seed = (uint64_t)action->value;
    bool is_long = draw(&seed, 50) == 0 && world.script.ranks <= MOST_STEPS;
    int steps = is_long ? 2 * LONG_SERIES : 1 + draw(&seed, MOST_STEPS);

    for (; rank->halo_steps < steps; rank->halo_steps++) {
        uint64_t step_seed = scramble(seed + (uint64_t)rank->halo_steps);

        if (!take_step(rank, &rank->halos[is_long ? 0 : step_seed % HALOS], step_seed, !is_long))
            return false;
    }
    rank->halo_steps = 0;
    return true;
}

void halo_clear(struct rank *rank)
{
    for (int i = 0; i < HALOS; i++)
        if (rank->halos[i] != NULL)
            destroy(&rank->halos[i]);
}
