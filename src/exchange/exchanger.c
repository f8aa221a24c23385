/* Brings letters and exchanges together in rounds. */
#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "exchange/round.h"
#include "util/memory.h"

static void *place_letter(struct engine_receive *receive, uint64_t length)
{
    (void)length;
    return &CONTAINER_OF(receive, struct letter, receive)->head;
}

static void letter_landed(void *argument)
{
    struct letter *letter = argument;

    DL_APPEND(((struct exchanger *)letter->owner)->unread, letter);
}

static struct engine_receive *accept_letter(void *exchanger, int origin, uint64_t length)
{
    struct letter *letter = letter_create(length, exchanger);

    letter->receive = (struct engine_receive){ .origin = origin,
                                               .place = place_letter,
                                               .done = { letter_landed, letter } };
    return &letter->receive;
}

struct exchanger *exchanger_create(struct engine *engine)
{
    struct exchanger *exchanger = allocate_zeroed(1, sizeof(*exchanger));

    exchanger->engine = engine;
    engine_accept(engine, accept_letter, exchanger);
    return exchanger;
}

void exchanger_destroy(struct exchanger *exchanger)
{
    struct round *round = exchanger->rounds, *next_round;
    struct letter *letter, *next;

    HASH_CLEAR(hh, exchanger->rounds);
    for (; round != NULL; round = next_round) {
        next_round = round->hh.next;
        DL_FOREACH_SAFE (round->early, letter, next) {
            if (letter->head.entry_count > 0)
                log_warning("nobody received the %" PRIu32
                            " messages that rank %d sent in exchange %" PRIu64,
                            letter->head.entry_count, letter->receive.origin, round->key.number);
            free(letter);
        }
        free(round);
    }
    free(exchanger);
}

/* The caller holds a debt, which keeps the round alive. */
static void read_letter(struct round *round, struct letter *letter)
{
    const struct letter_head *head = &letter->head;
    bool knows_senders = round->exchange->knows_senders;

    if (head->source < 0 || head->source >= round->exchange->size)
        log_fatal("rank %d takes part in exchange %" PRIu64 " as rank %d, which is out of range",
                  letter->receive.origin, round->key.number, head->source);
    if (((head->flags & LETTER_KNOWS_SENDERS) != 0) != knows_senders)
        log_fatal("exchange %" PRIu64 " has %s senders here, but not on rank %d: ranks must start "
                  "the same exchanges in the same order",
                  round->key.number, knows_senders ? "known" : "unknown", head->source);
    if (!knows_senders)
        consensus_read(round, head);
    if (head->kind == LETTER_MANIFEST)
        intake_read(round, letter);
    else
        free(letter);
}

void exchanger_start(struct exchanger *exchanger, struct space *space, struct exchange *exchange,
                     struct completion done)
{
    struct round *round = round_of(exchanger, (struct round_key){ space->id, space->rounds++ });
    struct letter *letter, *next;

    exchanger->activity++;
    exchange->round = round;
    round->exchange = exchange;
    round->space = *space;
    round->done = done;
    round->debts = 1;

    uint64_t manifests = dispatch_parcels(round);

    if (exchange->knows_senders)
        intake_start(round);
    else
        consensus_start(round, manifests);
    DL_FOREACH_SAFE (round->early, letter, next)
        read_letter(round, letter);
    round->early = NULL;
    round_pay(round);
}

void exchanger_abandon(struct exchange *exchange)
{
    struct round *round = exchange->round;

    log_warning("exchange %" PRIu64 " is cancelled: another rank has not played its part",
                round->key.number);
    exchange_note_error(exchange, RAMIFY_CANCELLED);
    round->debts = 1;
    round_pay(round);
}

void exchanger_report(const void *owner, double age, struct report *report)
{
    (void)owner;
    report_collective(report, "an exchange", age);
}

static void route_letter(struct exchanger *exchanger, struct letter *letter)
{
    if (!letter_is_valid(letter))
        log_fatal("rank %d sent a letter of an exchange that is not valid", letter->receive.origin);

    struct round *round = round_of(exchanger, letter->head.round);

    if (round->exchange == NULL) {
        DL_APPEND(round->early, letter);
        return;
    }
    round->debts++;
    read_letter(round, letter);
    round_pay(round);
}

bool exchanger_advance(struct exchanger *exchanger)
{
    struct letter *letter;

    if (exchanger->unread == NULL)
        return false;
    while ((letter = exchanger->unread) != NULL) {
        DL_DELETE(exchanger->unread, letter);
        exchanger->activity++;
        route_letter(exchanger, letter);
    }
    return true;
}

uint64_t exchanger_activity(const struct exchanger *exchanger)
{
    return exchanger->activity;
}
