#include "exchange/replies.h"

#include <string.h>

#include "exchange/exchanger.h"

struct exchange replies_split_off_questions(struct exchange *exchange)
{
    struct exchange questions = exchange_empty(exchange->rank, exchange->size, false);
    const struct parcel *parcel = NULL;

    questions.asks = true;
    questions.has_priority = exchange->has_priority;
    questions.interest = exchange->interest;
    questions.priority = exchange->priority;
    questions.parcels = exchange->parcels;
    exchange->parcels = VECTOR_OF(struct parcel);
    exchange->knows_senders = exchange->replies = true;
    exchange->misaddressed = false;
    while ((parcel = utarray_next(&questions.parcels, parcel)) != NULL)
        exchange_expect(exchange, "exchange", parcel->rank, RAMIFY_ANY_COUNT);
    return questions;
}

/* The copy lasts as long as the questions do. */
static struct parcel reply_to(struct exchange *questions, const ramify_message *question,
                              ramify_responder responder, void *argument)
{
    size_t length = 0;
    const void *bytes = responder(question, &length, argument);
    bool is_usable = bytes != NULL && length <= ENGINE_MAX_LENGTH;
    void *copy = length > 0 && is_usable ? arena_try(&questions->arena, length) : NULL;

    if (copy != NULL)
        return (struct parcel){ .data = memcpy(copy, bytes, length),
                                .length = length,
                                .count = length };
    if (length > 0)
        EXCHANGE_FAIL(questions, is_usable ? RAMIFY_ERR_NO_MEMORY : RAMIFY_ERR_INVALID,
                      "exchange: the reply of %zu bytes to question %zu from rank %d %s", length,
                      question->index, question->source,
                      is_usable       ? "finds no memory"
                      : bytes == NULL ? "is NULL"
                                      : "is over the limit of 256 TiB");
    return (struct parcel){ .lost = length > 0 };
}

struct exchange replies_make(struct exchange *questions, ramify_responder responder, void *argument)
{
    struct exchange made = exchange_empty(questions->rank, questions->size, true);

    for (size_t i = 0; i < utarray_len(&questions->deliveries); i++) {
        const struct delivery *question = exchange_delivery(questions, i);
        struct parcel parcel = { .lost = true };

        if (!question->is_dropped)
            parcel = reply_to(questions, &question->message, responder, argument);
        parcel.rank = question->message.source;
        exchange_add(&made, "exchange", parcel);
    }
    made.status = questions->status;
    return made;
}

void replies_send(struct exchange *exchange, struct exchange *made)
{
    exchange_note_error(exchange, made->status);
    exchange->parcels = made->parcels;
    exchanger_reply(exchange);
}
