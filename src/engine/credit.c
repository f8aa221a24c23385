#include "engine/credit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/extremes.h"
#include "util/log.h"
#include "util/memory.h"

/* After a stall of t seconds beyond the grace, the limit is higher by lift * t * t bytes. */
static const double grace = 0.25, lift = 8 << 20;

/* Pressure builds this slowly while receives are being posted, and fades as slowly. */
static const double slow_pace = 1.0 / 16;

/* A longer gap between two steps means that this process stood still, not its program. */
static const double longest_step = 0.1;

enum {
    /* What a waiting message costs besides its payload, so that tiny ones are bounded too. */
    BOOKKEEPING = 512,

    /* This share of the limit is promised at the start, and as much again to origins that ask. */
    PROMISE_DIVISOR = 8,
    MESSAGES_AHEAD = 4,

    /* A CTS takes less time than this does on any link, so more would gain nothing. */
    LARGEST_ALLOWANCE = 32 << 20,
};

/* All are zero at the start. */
struct account {
    int64_t spent;  /* of this rank's credit at the peer, less what it has granted */
    int64_t owed;   /* what the peer has spent here, and not been granted again */
    int64_t growth; /* of the peer's allowance */
};

static int64_t cost_of(uint64_t length)
{
    return (int64_t)length + BOOKKEEPING;
}

void credit_init(struct credit *credit, struct control *control, struct engine_counters *counters,
                 uint64_t limit, uint64_t least_limit)
{
    size_t ranks = (size_t)control->link->size;
    uint64_t share = least_limit / PROMISE_DIVISOR / ranks;

    *credit = (struct credit){
        .control = control, .counters = counters, .limit = limit, .released_at = -INFINITY
    };
    if (least_limit == UINT64_MAX)
        return;
    credit->accounts = allocate_zeroed(ranks, sizeof(*credit->accounts));
    credit->initial = share < LARGEST_ALLOWANCE ? (int64_t)share : LARGEST_ALLOWANCE;
    credit->promised = credit->initial * (int64_t)ranks;
}

void credit_destroy(struct credit *credit)
{
    free(credit->accounts);
}

bool credit_spend(struct credit *credit, int recipient, uint64_t length)
{
    if (credit->accounts == NULL)
        return true;
    if (credit->accounts[recipient].spent + cost_of(length) > credit->initial)
        return false;
    credit->accounts[recipient].spent += cost_of(length);
    return true;
}

bool credit_take_grant(struct credit *credit, int recipient, uint64_t bytes)
{
    if (credit->accounts == NULL || bytes > LARGEST_ALLOWANCE)
        return false;
    credit->accounts[recipient].spent -= (int64_t)bytes;
    return true;
}

void credit_note_spent(struct credit *credit, int origin, uint64_t length)
{
    if (credit->accounts == NULL)
        return;
    credit->accounts[origin].owed += cost_of(length);
    credit->promised -= cost_of(length);
}

static double excess(const struct credit *credit, int64_t bytes)
{
    return (double)(credit->held + credit->promised + bytes) - (double)credit->limit;
}

static int64_t growth_for(const struct credit *credit, int64_t allowance, uint64_t length)
{
    int64_t wanted = MESSAGES_AHEAD * cost_of(length);
    int64_t growth = (wanted < LARGEST_ALLOWANCE ? wanted : LARGEST_ALLOWANCE) - allowance;

    if (growth <= 0 || cost_of(length) > LARGEST_ALLOWANCE ||
        (uint64_t)(credit->growth + growth) > credit->limit / PROMISE_DIVISOR)
        return 0;
    return growth;
}

void credit_replenish(struct credit *credit, int origin, uint64_t length, bool was_short)
{
    if (credit->accounts == NULL || credit->declined != NULL)
        return;

    struct account *account = &credit->accounts[origin];
    int64_t allowance = credit->initial + account->growth;
    int64_t growth = was_short ? growth_for(credit, allowance, length) : 0;

    if (excess(credit, account->owed + growth) > 0)
        growth = 0;

    int64_t grant = account->owed + growth;

    if (grant == 0 || (!was_short && 2 * grant < allowance) || excess(credit, grant) > 0)
        return;
    account->owed = 0;
    account->growth += growth;
    credit->growth += growth;
    credit->promised += grant;
    control_post(credit->control, origin,
                 &(struct record){ .kind = RECORD_CREDIT, .number = (uint64_t)grant }, NULL);
}

static bool has_room(const struct credit *credit, const struct reservation *reservation)
{
    double stall = greatest(credit->pressure - grace, 0);

    return credit->waivers > 0 ||
           excess(credit, cost_of(reservation->length)) <= lift * stall * stall;
}

static void grant(struct credit *credit, struct reservation *reservation, bool is_promised)
{
    reservation->state = RESERVATION_GRANTED;
    credit->held += cost_of(reservation->length);
    if ((uint64_t)credit->held > credit->counters->peak_early_bytes)
        credit->counters->peak_early_bytes = (uint64_t)credit->held;
    credit->is_overdrawn |= !is_promised && excess(credit, 0) > 0;
    if (!credit->is_overdrawn || (uint64_t)credit->held <= credit->limit || credit->has_warned)
        return;
    credit->has_warned = true;
    log_warning("exceeding RAMIFY_EARLY_LIMIT (%" PRIu64 " bytes), because rank %d may be blocked "
                "until its %" PRIu64 " bytes with tag %" PRIu64 " are taken, and no receive is "
                "posted for them",
                credit->limit, reservation->origin, reservation->length, reservation->tag);
}

static void let_pressure_fade(struct credit *credit)
{
    double time = control_now(credit->control), faded = slow_pace * (time - credit->updated_at);

    credit->pressure = greatest(credit->pressure - faded, 0);
    credit->updated_at = time;
}

bool credit_reserve(struct credit *credit, struct reservation *reservation, bool is_promised)
{
    if (!is_promised && credit->declined == NULL)
        let_pressure_fade(credit);
    if (is_promised || has_room(credit, reservation)) {
        grant(credit, reservation, is_promised);
        return true;
    }
    reservation->state = RESERVATION_DECLINED;
    credit->counters->declined++;
    DL_APPEND(credit->declined, reservation);
    return false;
}

static void grant_declined(struct credit *credit, struct reservation *reservation)
{
    DL_DELETE(credit->declined, reservation);
    grant(credit, reservation, false);
    completion_run(reservation->granted);
}

static void grant_in_turn(struct credit *credit)
{
    while (credit->declined != NULL && has_room(credit, credit->declined))
        grant_declined(credit, credit->declined);
}

/* The blocked sender may be one of these, and then the limit need not rise for the oldest. */
static void grant_out_of_turn(struct credit *credit)
{
    struct reservation *reservation, *next;

    credit->has_new_room = false;
    DL_FOREACH_SAFE (credit->declined, reservation, next)
        if (excess(credit, cost_of(reservation->length)) <= 0)
            grant_declined(credit, reservation);
}

/* A queue that moves without the limit rising shows a receiver that is slow, but not stuck. */
void credit_release(struct credit *credit, struct reservation *reservation)
{
    const struct reservation *oldest = credit->declined;

    if (reservation->state == RESERVATION_NONE)
        return;
    if (reservation->state == RESERVATION_GRANTED)
        credit->held -= cost_of(reservation->length);
    else
        DL_DELETE(credit->declined, reservation);
    reservation->state = RESERVATION_NONE;
    if (oldest == NULL)
        return;
    credit->released_at = control_now(credit->control);
    credit->has_new_room = true;
    grant_in_turn(credit);
    if (credit->declined != oldest && credit->declined != NULL)
        credit->pressure /= 2;
}

void credit_forget_declined(struct credit *credit)
{
    credit->declined = NULL;
}

void credit_advance(struct credit *credit)
{
    if (credit->declined == NULL)
        return;

    double time = control_now(credit->control), step = time - credit->updated_at;
    bool is_stalled = time - credit->released_at >= grace;

    step = least(step, longest_step);
    credit->pressure += is_stalled ? step : slow_pace * step;
    credit->updated_at = time;
    if (is_stalled && credit->has_new_room)
        grant_out_of_turn(credit);
    grant_in_turn(credit);
}

void credit_waive_limit(struct credit *credit, bool waive)
{
    credit->waivers = waive ? credit->waivers + 1 : credit->waivers - 1;
    grant_in_turn(credit);
}
