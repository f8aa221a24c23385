/*
 * NBX's receipts, and its barrier: up some trees, across their roots, and down again. That is a hop
 * less than through a single root, and still about two letters a rank.
 */
#include "exchange/round.h"

/* The first so many ranks are roots, and each rank has so many children. */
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
    return ((int64_t)exchange->rank + 1) * RADIX;
}

static int siblings_from(const struct exchange *exchange, int64_t first)
{
    int64_t after = exchange->size - first;

    return after < 0 ? 0 : after < RADIX ? (int)after : RADIX;
}

static void count_release(struct round *round)
{
    int64_t first = first_child(round->exchange);

    if (--round->awaited_releases > 0)
        return;
    for (int i = 0; i < siblings_from(round->exchange, first); i++)
        say(round, (int)first + i, LETTER_RELEASE);
    round_pay(round);
}

static void count_arrival(struct round *round)
{
    int rank = round->exchange->rank;

    if (--round->awaited_arrivals > 0)
        return;
    if (rank >= RADIX) {
        say(round, rank / RADIX - 1, LETTER_ARRIVED);
        return;
    }
    for (int root = 0; root < siblings_from(round->exchange, 0); root++)
        if (root != rank)
            say(round, root, LETTER_RELEASE);
    count_release(round);
}

void consensus_start(struct round *round, uint64_t manifests)
{
    const struct exchange *exchange = round->exchange;

    round->debts++;
    round->awaited_releases = exchange->rank < RADIX ? siblings_from(exchange, 0) : 1;
    round->awaited_arrivals =
        manifests + (uint64_t)siblings_from(exchange, first_child(exchange)) + 1;
    count_arrival(round);
}

void consensus_read(struct round *round, const struct letter_head *head)
{
    if (head->kind == LETTER_MANIFEST)
        say(round, head->source, LETTER_RECEIPT);
    else if (head->kind == LETTER_RELEASE)
        count_release(round);
    else
        count_arrival(round);
}
