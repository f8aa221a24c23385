/* NBX's receipts, and its barrier: up a tree and down again, two letters a rank on average. */
#include "exchange/round.h"

enum {
    RADIX = 8
};

static void say(struct round *round, int rank, enum letter_kind kind)
{
    struct letter *letter = letter_create(letter_enclosures_offset(0), round);

    letter->head.kind = kind;
    round_post(round, rank, letter);
}

static int64_t first_child(const struct exchange *exchange)
{
    return (int64_t)exchange->rank * RADIX + 1;
}

static int child_count(const struct exchange *exchange)
{
    int64_t after = exchange->size - first_child(exchange);

    return after < 0 ? 0 : after < RADIX ? (int)after : RADIX;
}

static void release(struct round *round)
{
    for (int i = 0; i < child_count(round->exchange); i++)
        say(round, (int)first_child(round->exchange) + i, LETTER_RELEASE);
    round_pay(round);
}

static void count_down(struct round *round)
{
    int rank = round->exchange->rank;

    if (--round->awaited > 0)
        return;
    if (rank == 0)
        release(round);
    else
        say(round, (rank - 1) / RADIX, LETTER_ARRIVED);
}

void consensus_start(struct round *round, uint64_t manifests)
{
    round->debts++;
    round->awaited = manifests + (uint64_t)child_count(round->exchange) + 1;
    count_down(round);
}

void consensus_read(struct round *round, const struct letter_head *head)
{
    if (head->kind == LETTER_MANIFEST)
        say(round, head->source, LETTER_RECEIPT);
    else if (head->kind == LETTER_RELEASE)
        release(round);
    else
        count_down(round);
}
