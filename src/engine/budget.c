#include "engine/budget.h"

#include <inttypes.h>

#include <utlist.h>

#include "engine/answer.h"

/* After a stall of t seconds beyond the grace, the limit is higher by growth * t * t bytes. */
static const double grace = 0.25, growth = 8 << 20;

/* Pressure builds this slowly while receives are being posted, and fades as slowly. */
static const double slow_pace = 1.0 / 16;

/* A longer gap between two steps means that this process stood still, not its program. */
static const double longest_step = 0.1;

/* What a waiting message costs besides its payload, so that tiny ones are bounded too. */
enum {
    BOOKKEEPING = 512
};

static uint64_t cost_of(const struct arrival *arrival)
{
    return arrival->envelope.length + BOOKKEEPING;
}

static bool has_room(const struct budget *budget, uint64_t bytes)
{
    double stall = budget->pressure > grace ? budget->pressure - grace : 0;

    return budget->waivers > 0 ||
           (double)(budget->held + bytes) <= (double)budget->limit + growth * stall * stall;
}

static void charge(struct arrival *arrival)
{
    struct engine *engine = arrival->engine;

    arrival->standing = STANDING_CHARGED;
    engine->budget.held += cost_of(arrival);
    if (engine->budget.held > engine->counters->peak_early_bytes)
        engine->counters->peak_early_bytes = engine->budget.held;
}

static void accept(struct arrival *arrival)
{
    struct budget *budget = &arrival->engine->budget;

    charge(arrival);
    if (budget->held <= budget->limit || budget->has_warned)
        return;
    budget->has_warned = true;
    log_warning("exceeding RAMIFY_EARLY_LIMIT (%" PRIu64 " bytes), because rank %d may be blocked "
                "until its %" PRIu64 " bytes with tag %" PRIu64 " are taken, and no receive is "
                "posted for them",
                budget->limit, arrival->envelope.origin, arrival->envelope.length, arrival->tag);
}

static void let_pressure_fade(struct budget *budget, double now)
{
    double faded = slow_pace * (now - budget->updated_at);

    budget->pressure = budget->pressure > faded ? budget->pressure - faded : 0;
    budget->updated_at = now;
}

void budget_judge(struct arrival *arrival)
{
    struct engine *engine = arrival->engine;
    struct budget *budget = &engine->budget;

    arrival->waits_since = engine->link->now(engine->link);
    if (arrival->envelope.mode != MODE_EAGER)
        return;
    if (budget->declined == NULL)
        let_pressure_fade(budget, arrival->waits_since);
    if (!answer_is_due_at_once(engine, &arrival->envelope)) {
        charge(arrival);
    } else if (has_room(budget, cost_of(arrival))) {
        accept(arrival);
    } else {
        arrival->standing = STANDING_DECLINED;
        arrival->discarding = true;
        engine->counters->declined++;
        DL_APPEND2(budget->declined, arrival, prev_declined, next_declined);
    }
}

static void take_declined(struct budget *budget, struct arrival *arrival)
{
    DL_DELETE2(budget->declined, arrival, prev_declined, next_declined);
    accept(arrival);
    arrival_fetch_if_due(arrival);
}

static void take_declined_that_fit(struct budget *budget)
{
    while (budget->declined != NULL && has_room(budget, cost_of(budget->declined)))
        take_declined(budget, budget->declined);
}

/* The blocked sender may be one of these, and then the limit need not rise for the oldest. */
static void take_out_of_turn(struct budget *budget)
{
    budget->has_new_room = false;
    for (struct arrival *arrival = budget->declined, *next; arrival != NULL; arrival = next) {
        next = arrival->next_declined;
        if (budget->held + cost_of(arrival) <= budget->limit)
            take_declined(budget, arrival);
    }
}

/* A queue that moves without the limit rising shows a receiver that is slow, but not stuck. */
void budget_claim(struct arrival *arrival)
{
    struct engine *engine = arrival->engine;
    struct budget *budget = &engine->budget;
    const struct arrival *oldest = budget->declined;

    if (arrival->standing == STANDING_NONE)
        return;
    if (arrival->standing == STANDING_CHARGED)
        budget->held -= cost_of(arrival);
    else
        DL_DELETE2(budget->declined, arrival, prev_declined, next_declined);
    arrival->standing = STANDING_NONE;
    if (oldest == NULL)
        return;
    budget->claimed_at = engine->link->now(engine->link);
    budget->has_new_room = true;
    take_declined_that_fit(budget);
    if (budget->declined != oldest && budget->declined != NULL)
        budget->pressure /= 2;
}

void budget_inform(struct peer *origin)
{
    const struct budget *budget = &origin->engine->budget;
    bool is_full = budget->declined != NULL || !has_room(budget, 0);

    if (origin->thinks_us_full == is_full)
        return;
    origin->thinks_us_full = is_full;
    outbox_post(origin, &(struct record){ .kind = RECORD_FULL, .reference.is_on = is_full }, NULL);
}

void budget_advance(struct engine *engine)
{
    struct budget *budget = &engine->budget;

    if (budget->declined == NULL)
        return;

    double now = engine->link->now(engine->link), step = now - budget->updated_at;
    bool is_stalled = now - budget->claimed_at >= grace;

    step = step < longest_step ? step : longest_step;
    budget->pressure += is_stalled ? step : slow_pace * step;
    budget->updated_at = now;
    if (is_stalled && budget->has_new_room)
        take_out_of_turn(budget);
    take_declined_that_fit(budget);
}

void engine_waive_limit(struct engine *engine, bool waive)
{
    engine->budget.waivers = waive ? engine->budget.waivers + 1 : engine->budget.waivers - 1;
    take_declined_that_fit(&engine->budget);
}
