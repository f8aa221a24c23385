/* Sparse exchanges, whose pattern each rank can derive from the action's value. */
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "exchange/replies.h"
#include "simulation/world.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    NEIGHBOURS = 3,
    MOST_MESSAGES = 2, /* between two ranks */
    BUFFERS = 6,
    LONGEST = 9000,
};

enum kind {
    KNOWN,
    UNKNOWN,
    PRIORITISED,
    ASKING,
    KINDS,
};

static const size_t lengths[BUFFERS] = { 0, 40, 700, 1500, 1501, LONGEST };

struct swap {
    struct exchange exchange, questions;
    unsigned char buffers[BUFFERS][LONGEST];
    struct rank *rank;
    const struct action *action;
    struct swap *next; /* while it has questions to answer */
};

/* Which buffer goes from one rank to another in a message, or -1 from the first that is not sent.
 */
static int buffer_between(const struct action *action, int source, int target, size_t index)
{
    uint64_t seed =
        ((uint64_t)action->value * MOST_RANKS + (uint64_t)source) * MOST_RANKS + (uint64_t)target;

    if (draw(&seed, world.script.ranks) >= NEIGHBOURS || (int)index > draw(&seed, MOST_MESSAGES))
        return -1;
    seed += index;
    return draw(&seed, BUFFERS);
}

static const unsigned char *bytes_of(const struct action *action, int source, int buffer)
{
    return world_bytes((action->value + source * BUFFERS + buffer) % VALUES);
}

static void check_message(const struct action *action, const ramify_message *message, int buffer)
{
    REQUIRE(buffer >= 0 && message->length == lengths[buffer]);
    REQUIRE(message->length == 0 ||
            memcmp(message->data, bytes_of(action, message->source, buffer), message->length) == 0);
}

static int reply_to(int buffer)
{
    return (buffer + BUFFERS / 2) % BUFFERS;
}

static void check_deliveries(const struct swap *swap)
{
    const struct exchange *exchange = &swap->exchange;
    size_t seen = 0;

    for (int source = 0; source < exchange->size; source++)
        for (size_t index = 0;; index++) {
            int buffer = exchange->replies
                             ? buffer_between(swap->action, exchange->rank, source, index)
                             : buffer_between(swap->action, source, exchange->rank, index);

            if (buffer < 0)
                break;
            REQUIRE(seen < utarray_len(&exchange->deliveries));

            const ramify_message *message = &exchange_delivery(exchange, seen++)->message;

            REQUIRE(message->source == source && message->index == index);
            check_message(swap->action, message, exchange->replies ? reply_to(buffer) : buffer);
        }
    REQUIRE(seen == utarray_len(&exchange->deliveries));
}

static void check_swap(void *argument)
{
    struct swap *swap = argument;
    struct exchange *exchange = &swap->exchange;

    REQUIRE(exchange->status == RAMIFY_OK);
    REQUIRE(exchange->knows_senders || exchange->vote == (uint32_t)swap->action->value);
    check_deliveries(swap);
    swap->rank->exchanges--;
    world_note_completion(swap->rank, swap->action->blocks);
    explicit_bzero(swap->buffers, sizeof(swap->buffers));
    if (exchange->replies)
        exchange_clear(&swap->questions);
    exchange_clear(exchange);
    free(swap);
}

static const void *respond(const ramify_message *question, size_t *length, void *argument)
{
    const struct swap *swap = argument;
    int buffer =
        buffer_between(swap->action, question->source, swap->rank->number, question->index);

    check_message(swap->action, question, buffer);
    *length = lengths[reply_to(buffer)];
    return swap->buffers[reply_to(buffer)];
}

static void note_questions(void *argument)
{
    struct swap *swap = argument;

    LL_PREPEND(swap->rank->asked, swap);
}

bool swap_answer(struct rank *rank)
{
    bool has_answered = rank->asked != NULL;

    for (struct swap *swap; (swap = rank->asked) != NULL;) {
        struct exchange made = replies_make(&swap->questions, respond, swap);

        rank->asked = swap->next;
        replies_send(&swap->exchange, &made);
    }
    return has_answered;
}

static void add_messages(struct swap *swap, int peer)
{
    struct exchange *exchange = &swap->exchange;
    int buffer;

    for (size_t i = 0; (buffer = buffer_between(swap->action, exchange->rank, peer, i)) >= 0; i++)
        exchange_add(exchange, __func__,
                     (struct parcel){ .rank = peer,
                                      .data = swap->buffers[buffer],
                                      .length = lengths[buffer],
                                      .count = lengths[buffer] });
    if (exchange->knows_senders && buffer_between(swap->action, peer, exchange->rank, 0) >= 0)
        exchange_expect(exchange, __func__, peer, RAMIFY_ANY_COUNT);
}

void swap_start(struct rank *rank, const struct action *action)
{
    struct swap *swap = allocate(sizeof(*swap));
    struct exchange *exchange = &swap->exchange;
    enum kind kind = (enum kind)(action->value % KINDS);

    *swap =
        (struct swap){ .exchange = exchange_empty(rank->number, world.script.ranks, kind == KNOWN),
                       .rank = rank,
                       .action = action };
    for (int i = 0; i < BUFFERS; i++)
        memcpy(swap->buffers[i], bytes_of(action, rank->number, i), lengths[i]);
    for (int peer = 0; peer < exchange->size; peer++)
        add_messages(swap, peer);
    exchange->has_priority = kind == PRIORITISED && rank->number % 2 == 0;
    exchange->vote = rank->number == action->value % exchange->size ? (uint32_t)action->value : 0;
    rank->unfinished++;
    rank->exchanges++;
    rank->is_blocked = action->blocks;
    if (kind == ASKING) {
        swap->questions = replies_split_off_questions(exchange);
        exchanger_start(rank->exchanger, &rank->space, &swap->questions,
                        (struct completion){ note_questions, swap });
    }
    exchanger_start(rank->exchanger, &rank->space, exchange,
                    (struct completion){ check_swap, swap });
}
