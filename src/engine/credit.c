#include "engine/credit.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "engine/overdraft.h"
#include "util/log.h"
#include "util/memory.h"

enum {
    /* What a waiting message costs besides its payload, so that tiny ones are bounded too. */
    BOOKKEEPING = 1024,

    /* This share of the limit is promised at the start, as much again to origins that ask, and half
     * as much is set aside for the headers of requests. */
    PROMISE_DIVISOR = 8,
    MESSAGES_AHEAD = 4,
    FEWEST_SLOTS = 2,

    /* A CTS takes less time than this does on any link, so more would gain nothing. */
    LARGEST_ALLOWANCE = 32 << 20,

    /* Early data leaves this much of the system's memory to the program and to MPI. */
    SPARE_MEMORY = 16 << 20,
};

/* All are zero at the start. */
struct account {
    int64_t spent, taken_slots; /* of this rank's at the peer, less what it has granted */
    int64_t owed, owed_slots;   /* what the peer has used here, and not been granted again */
    int64_t unbacked; /* the part of `owed` that went into early data, and so needs new room */
    int64_t growth;   /* of the peer's allowance */
    struct overdraft overdraft;
    struct account *prev, *next; /* while it is starved; `prev` is NULL otherwise */
};

static int64_t cost_of(uint64_t length)
{
    return (int64_t)length + BOOKKEEPING;
}

void credit_init(struct credit *credit, struct control *control, struct engine_counters *counters,
                 const struct waits *waits, uint64_t limit, uint64_t least_limit)
{
    size_t ranks = (size_t)control->link->size;
    uint64_t share = least_limit / PROMISE_DIVISOR / ranks;

    *credit = (struct credit){ .control = control,
                               .counters = counters,
                               .waits = waits,
                               .limit = limit,
                               .unavailable = INT64_MAX };
    if (least_limit == UINT64_MAX)
        return;
    credit->accounts = allocate_zeroed(ranks, sizeof(*credit->accounts));
    credit->initial = share < LARGEST_ALLOWANCE ? (int64_t)share : LARGEST_ALLOWANCE;
    credit->slots = credit->initial / 2 / BOOKKEEPING;
    if (credit->slots < FEWEST_SLOTS)
        credit->slots = FEWEST_SLOTS;
    credit->promised = (credit->initial + credit->slots * BOOKKEEPING) * (int64_t)ranks;
}

void credit_destroy(struct credit *credit)
{
    free(credit->accounts);
}

bool credit_take_slot(struct credit *credit, int recipient)
{
    if (credit->accounts == NULL)
        return true;
    if (credit->accounts[recipient].taken_slots == credit->slots)
        return false;
    credit->accounts[recipient].taken_slots++;
    return true;
}

bool credit_spend(struct credit *credit, int recipient, uint64_t length)
{
    if (credit->accounts == NULL)
        return true;
    if (credit->accounts[recipient].spent + cost_of(length) > credit->initial)
        return false;
    credit->accounts[recipient].spent += cost_of(length);
    credit->accounts[recipient].taken_slots--;
    return true;
}

bool credit_take_grant(struct credit *credit, int recipient, struct grant grant)
{
    if (credit->accounts == NULL || grant.bytes > LARGEST_ALLOWANCE ||
        grant.slots > credit->accounts[recipient].taken_slots)
        return false;
    credit->accounts[recipient].spent -= grant.bytes;
    credit->accounts[recipient].taken_slots -= grant.slots;
    return true;
}

void credit_note_spent(struct credit *credit, int origin, uint64_t length, bool has_credit)
{
    if (credit->accounts == NULL)
        return;
    if (!has_credit) {
        credit->accounts[origin].owed_slots++;
        return;
    }
    credit->accounts[origin].owed += cost_of(length);
}

/* A promise cannot be taken back, so the memory is looked for before it is made. */
static bool system_has_memory(struct credit *credit, int64_t total)
{
    if (total <= credit->available || total >= credit->unavailable)
        return total <= credit->available;
    if (!memory_is_available((size_t)(total - credit->stored) + 2 * (size_t)SPARE_MEMORY)) {
        credit->unavailable = total;
        return false;
    }
    credit->available = total + SPARE_MEMORY;
    return true;
}

static bool is_within_limit(const struct credit *credit, int64_t bytes)
{
    return (uint64_t)(credit->held + credit->promised + bytes) <= credit->limit;
}

static bool has_room(struct credit *credit, int64_t bytes)
{
    return is_within_limit(credit, bytes) &&
           system_has_memory(credit, credit->held + credit->promised + bytes);
}

static void post_grant(struct credit *credit, struct account *account, int64_t bytes,
                       bool returns_slots)
{
    struct grant grant = { (uint32_t)bytes, returns_slots ? (uint32_t)account->owed_slots : 0 };

    account->owed_slots -= grant.slots;
    if (returns_slots && account->prev != NULL) {
        DL_DELETE(credit->starved, account);
        account->prev = NULL;
    }
    control_post(credit->control, (int)(account - credit->accounts),
                 &(struct record){ .kind = RECORD_CREDIT, .grant = grant }, NULL);
}

static struct overdraft *present_overdraft(struct credit *credit, int origin)
{
    overdraft_update(&credit->accounts[origin].overdraft, credit->waits);
    return &credit->accounts[origin].overdraft;
}

static bool draw_on(struct credit *credit, struct overdraft *overdraft, int64_t bytes)
{
    if (!overdraft_draw(overdraft, bytes))
        return false;
    credit->is_overdrawn = true;
    return true;
}

/* The message that this rank waits for may be behind those that the origin holds back. */
static bool may_return_slots(struct credit *credit, const struct account *account)
{
    int origin = (int)(account - credit->accounts);

    if (credit->held == 0 || has_room(credit, 0))
        return true;
    if (credit->waivers == 0 && !waits_are_pending(credit->waits, ENGINE_ANYONE) &&
        !waits_are_pending(credit->waits, origin))
        return draw_on(credit, present_overdraft(credit, origin),
                       account->owed_slots * BOOKKEEPING);
    credit->is_overdrawn = true;
    return true;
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

/* Returns the bytes to grant. What went into posted receives has kept its room, so a full rank
 * still gives credit for those. */
static int64_t renew_promise(struct credit *credit, struct account *account, uint64_t length,
                             bool was_short)
{
    int64_t allowance = credit->initial + account->growth;
    bool may_add = credit->declined == NULL && is_within_limit(credit, account->unbacked);
    int64_t growth = was_short && may_add ? growth_for(credit, allowance, length) : 0;
    int64_t withheld = may_add ? 0 : account->unbacked;

    if (!is_within_limit(credit, account->unbacked + growth))
        growth = 0;
    if (!was_short && 2 * (account->owed - withheld) < allowance - withheld)
        return 0;

    int64_t added = account->unbacked - withheld + growth;
    int64_t bytes = account->owed - withheld + growth;

    if (added > 0 && !has_room(credit, added))
        return 0;
    account->owed = account->unbacked = withheld;
    account->growth += growth;
    credit->growth += growth;
    credit->promised += added;
    return bytes;
}

void credit_replenish(struct credit *credit, int origin, uint64_t length, bool was_short)
{
    if (credit->accounts == NULL)
        return;

    struct account *account = &credit->accounts[origin];
    int64_t bytes = renew_promise(credit, account, length, was_short);
    bool slots_are_due = 2 * account->owed_slots >= credit->slots;
    bool returns_slots = slots_are_due && may_return_slots(credit, account);

    if (bytes > 0 || returns_slots)
        post_grant(credit, account, bytes, returns_slots);
    if (slots_are_due && !returns_slots && account->prev == NULL)
        DL_APPEND(credit->starved, account);
}

static void hold(struct credit *credit, const struct reservation *reservation, int64_t bytes)
{
    credit->held += bytes;
    if ((uint64_t)credit->held > credit->counters->peak_early_bytes)
        credit->counters->peak_early_bytes = (uint64_t)credit->held;
    if (!credit->is_overdrawn || (uint64_t)credit->held <= credit->limit || credit->has_warned)
        return;
    credit->has_warned = true;
    log_warning("exceeding RAMIFY_EARLY_LIMIT (%" PRIu64 " bytes), because this rank waits for "
                "what may come only after rank %d's %" PRIu64 " bytes with tag %" PRIu64
                ", and no receive is posted for them",
                credit->limit, reservation->origin, reservation->length, reservation->tag);
}

void credit_reserve_header(struct credit *credit, struct reservation *reservation)
{
    reservation->state = RESERVATION_HEADER;
    hold(credit, reservation, BOOKKEEPING);
}

static void grant(struct credit *credit, struct reservation *reservation)
{
    reservation->state = RESERVATION_GRANTED;
    hold(credit, reservation, (int64_t)reservation->length);
}

static bool spend_spare(struct credit *credit, struct overdraft *overdraft,
                        struct reservation *reservation)
{
    if (!draw_on(credit, overdraft, cost_of(reservation->length)))
        return false;
    overdraft_await(overdraft);
    reservation->is_awaited = true;
    return true;
}

static bool may_grant(struct credit *credit, const struct reservation *reservation)
{
    if (has_room(credit, (int64_t)reservation->length))
        return true;
    credit->is_overdrawn |= credit->waivers > 0;
    return credit->waivers > 0;
}

bool credit_reserve(struct credit *credit, struct reservation *reservation, bool has_credit)
{
    if (has_credit && credit->accounts != NULL) {
        credit->accounts[reservation->origin].unbacked += cost_of(reservation->length);
        credit->promised -= cost_of(reservation->length);
    }
    credit_reserve_header(credit, reservation);
    if (has_credit || reservation->length == 0 || credit->accounts == NULL ||
        may_grant(credit, reservation) ||
        spend_spare(credit, present_overdraft(credit, reservation->origin), reservation)) {
        grant(credit, reservation);
        return true;
    }
    reservation->state = RESERVATION_DECLINED;
    credit->counters->declined++;
    DL_APPEND(credit->declined, reservation);
    return false;
}

static void unlist(struct credit *credit, struct reservation *reservation)
{
    credit->moves += reservation == credit->declined;
    DL_DELETE(credit->declined, reservation);
}

static void grant_declined(struct credit *credit, struct reservation *reservation)
{
    unlist(credit, reservation);
    grant(credit, reservation);
    completion_run(reservation->granted);
}

static void grant_in_turn(struct credit *credit)
{
    while (credit->declined != NULL && may_grant(credit, credit->declined))
        grant_declined(credit, credit->declined);
}

void credit_note_stored(struct credit *credit, struct reservation *reservation)
{
    if (reservation->state != RESERVATION_GRANTED)
        return;
    reservation->state = RESERVATION_STORED;
    credit->stored += cost_of(reservation->length);
}

void credit_note_landed(struct credit *credit, struct reservation *reservation)
{
    if (!reservation->is_awaited)
        return;
    reservation->is_awaited = false;
    overdraft_note_landed(&credit->accounts[reservation->origin].overdraft, credit->control->tick);
}

void credit_release(struct credit *credit, struct reservation *reservation)
{
    if (reservation->state == RESERVATION_NONE)
        return;
    if (reservation->state == RESERVATION_DECLINED)
        unlist(credit, reservation);
    if (reservation->state == RESERVATION_STORED)
        credit->stored -= cost_of(reservation->length);
    credit->held -=
        reservation->state >= RESERVATION_GRANTED ? cost_of(reservation->length) : BOOKKEEPING;
    reservation->state = RESERVATION_NONE;
    credit->has_room_for_declined = credit->has_room_for_slots = true;
    grant_in_turn(credit);
}

void credit_forget_declined(struct credit *credit)
{
    credit->declined = NULL;
}

void credit_advance(struct credit *credit)
{
    struct account *account, *next;

    if (credit->starved == NULL ||
        (!credit->has_room_for_slots && credit->waits_seen == credit->waits->changes))
        return;
    credit->has_room_for_slots = false;
    credit->waits_seen = credit->waits->changes;
    DL_FOREACH_SAFE (credit->starved, account, next)
        if (may_return_slots(credit, account))
            post_grant(credit, account, 0, true);
}

/* What fits does not wait long behind what does not. */
void credit_sweep(struct credit *credit)
{
    struct reservation *reservation, *next;
    bool lacked_memory = credit->unavailable < INT64_MAX;

    credit->available = 0;
    credit->unavailable = INT64_MAX;
    credit->has_room_for_slots |= lacked_memory;
    if (!credit->has_room_for_declined && !lacked_memory)
        return;
    credit->has_room_for_declined = false;
    DL_FOREACH_SAFE (credit->declined, reservation, next)
        if (has_room(credit, (int64_t)reservation->length))
            grant_declined(credit, reservation);
}

bool credit_holds_back(const struct credit *credit)
{
    return credit->declined != NULL || credit->starved != NULL;
}

void credit_flag_held_origins(const struct credit *credit, bool origins[])
{
    const struct reservation *reservation;
    const struct account *account;

    DL_FOREACH (credit->declined, reservation)
        origins[reservation->origin] = true;
    DL_FOREACH (credit->starved, account)
        origins[account - credit->accounts] = true;
}

static bool overdraw_slots(struct credit *credit, struct account *account)
{
    struct overdraft *overdraft = &account->overdraft;

    if (account->prev == NULL)
        return false;
    overdraft_grow(overdraft, account->owed_slots * BOOKKEEPING);
    draw_on(credit, overdraft, account->owed_slots * BOOKKEEPING);
    overdraft_note_granted(overdraft, credit->control->tick);
    post_grant(credit, account, 0, true);
    return true;
}

static bool overdraw_from(struct credit *credit, int origin, uint64_t serial)
{
    struct overdraft *overdraft = &credit->accounts[origin].overdraft;
    struct reservation *reservation, *next;
    bool is_found = false;

    DL_FOREACH_SAFE (credit->declined, reservation, next) {
        if (reservation->origin != origin || (!is_found && reservation->serial != serial))
            continue;
        if (!is_found)
            overdraft_grow(overdraft, cost_of(reservation->length));
        is_found = true;
        if (!spend_spare(credit, overdraft, reservation))
            break;
        grant_declined(credit, reservation);
    }
    return is_found;
}

bool credit_break_deadlock(struct credit *credit, int origin, const struct blocked *blocked)
{
    if (!credit_holds_back(credit))
        return false;

    struct account *account = &credit->accounts[origin];
    struct overdraft *overdraft = present_overdraft(credit, origin);

    if (!overdraft_may_grow(overdraft, blocked->tick))
        return false;
    return blocked->has_serial ? overdraw_from(credit, origin, blocked->serial)
                               : overdraw_slots(credit, account);
}

void credit_waive_limit(struct credit *credit, bool waive)
{
    credit->waivers = waive ? credit->waivers + 1 : credit->waivers - 1;
    credit->has_room_for_slots = true;
    grant_in_turn(credit);
}
