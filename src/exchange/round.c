#include "exchange/round.h"

#include <stdlib.h>

#include "util/array.h"

struct round *round_of(struct exchanger *exchanger, struct round_key key)
{
    struct round *round;

    HASH_FIND(hh, exchanger->rounds, &key, sizeof(key), round);
    if (round == NULL) {
        round = allocate(sizeof(*round));
        *round = (struct round){ .key = key, .exchanger = exchanger };
        HASH_ADD(hh, exchanger->rounds, key, sizeof(key), round);
    }
    return round;
}

int round_engine_rank(const struct round *round, int rank)
{
    return round->space.members != NULL ? round->space.members[rank] : rank;
}

struct completion round_borrow(struct round *round)
{
    round->debts++;
    return (struct completion){ round_pay, round };
}

static int compare_deliveries(const void *first, const void *second)
{
    const ramify_message *a = first, *b = second;

    return a->source != b->source ? COMPARE(a->source, b->source) : COMPARE(a->index, b->index);
}

void round_pay(void *argument)
{
    struct round *round = argument;
    struct exchange *exchange = round->exchange;

    if (--round->debts > 0)
        return;
    SORT(exchange->deliveries, exchange->delivery_count, compare_deliveries);
    exchange->round = NULL;
    HASH_DEL(round->exchanger->rounds, round);
    completion_run(round->done);
    free(round);
}

static void letter_sent(void *argument)
{
    struct letter *letter = argument;

    round_pay(letter->owner);
    free(letter);
}

void round_post(struct round *round, int rank, struct letter *letter)
{
    letter->owner = round;
    letter->head.round = round->key;
    letter->head.source = round->exchange->rank;
    letter->head.flags |= round->exchange->knows_senders ? LETTER_KNOWS_SENDERS : 0;
    round->debts++;
    engine_send(round->exchanger->engine,
                &(struct engine_message){
                    .data = &letter->head,
                    .length = letter->length,
                    .channel = ENGINE_OPEN_CHANNEL,
                    .recipients = &(struct engine_recipient){ round_engine_rank(round, rank),
                                                              .priority = INT_MAX },
                    .recipient_count = 1,
                    .done = { letter_sent, letter },
                });
}
