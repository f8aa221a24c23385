/*
 * The wait for known senders. One that is silent for long is asked whether it has moved on. Headers
 * keep their order, so if it has sent a manifest, that is accepted before its answer.
 */
#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "exchange/epoch.h"
#include "util/compare.h"

enum sender_state {
    SENDER_UNASKED,
    SENDER_ASKED,
    SENDER_HEARD,
};

struct known_sender {
    int origin, rank; /* in the engine, and in the space */
    enum sender_state state;
    struct epoch *epoch;
    struct engine_wait wait;
    struct known_sender *prev, *next; /* while it is unasked */
};

static int by_origin(const void *first, const void *second)
{
    return COMPARE(((const struct known_sender *)first)->origin,
                   ((const struct known_sender *)second)->origin);
}

void senders_await(struct epoch *epoch)
{
    const struct expectation *all = utarray_front(&epoch->exchange->expectations);
    size_t count = utarray_len(&epoch->exchange->expectations),
           most = (size_t)epoch->exchange->size;
    struct exchanger *exchanger = epoch->exchanger;

    /* Replies are sure to come, but perhaps long after their exchange has started. */
    enum sender_state state = epoch->exchange->replies ? SENDER_ASKED : SENDER_UNASKED;

    if (count == 0)
        return;
    epoch->senders = epoch_take(epoch, (count < most ? count : most) * sizeof(*epoch->senders));
    for (size_t i = 0; i < count; i++) {
        struct known_sender sender = { epoch_engine_rank(epoch, all[i].rank), all[i].rank, state,
                                       .epoch = epoch };

        if (i == 0 || all[i].rank != all[i - 1].rank)
            epoch->senders[epoch->sender_count++] = sender;
    }
    if (epoch->space.members != NULL)
        qsort(epoch->senders, epoch->sender_count, sizeof(*epoch->senders), by_origin);
    for (size_t i = 0; i < epoch->sender_count; i++) {
        struct known_sender *sender = &epoch->senders[i];

        engine_begin_wait(exchanger->engine, &sender->wait, sender->origin);
        if (sender->state == SENDER_UNASKED)
            DL_APPEND(exchanger->unasked, sender);
    }
    epoch->references += epoch->sender_count;
}

static struct known_sender *find_awaited(const struct epoch *epoch, int origin)
{
    struct known_sender *sender = NULL;

    if (epoch->sender_count > 0)
        sender = bsearch(&(struct known_sender){ .origin = origin }, epoch->senders,
                         epoch->sender_count, sizeof(*sender), by_origin);
    return sender != NULL && sender->state != SENDER_HEARD ? sender : NULL;
}

static void stop_waiting(struct known_sender *sender)
{
    struct exchanger *exchanger = sender->epoch->exchanger;

    if (sender->state == SENDER_UNASKED)
        DL_DELETE(exchanger->unasked, sender);
    sender->state = SENDER_HEARD;
    engine_end_wait(exchanger->engine, &sender->wait);
    sender->epoch->references--;
}

void senders_note_manifest(struct epoch *epoch, int origin)
{
    struct known_sender *sender = find_awaited(epoch, origin);

    if (sender != NULL)
        stop_waiting(sender);
}

void senders_read_answer(struct epoch *epoch, int origin, enum protocol_answer answer)
{
    struct known_sender *sender = find_awaited(epoch, origin);

    if (sender == NULL)
        return;
    if (answer == ANSWER_STARTED)
        EXCHANGE_FAIL(epoch->exchange, RAMIFY_ERR_MISMATCH,
                      "exchange %" PRIu64 ": rank %d is expected to send, but has started it "
                      "with no message for this rank",
                      epoch->key.number, sender->rank);
    else
        EXCHANGE_FAIL(epoch->exchange,
                      epoch->exchanger->is_closing ? RAMIFY_CANCELLED : RAMIFY_ERR_MISMATCH,
                      "exchange %" PRIu64 ": rank %d is expected to send, but is finalizing its "
                      "context without having started it",
                      epoch->key.number, sender->rank);
    stop_waiting(sender);
}

void senders_give_up(struct epoch *epoch)
{
    for (size_t i = 0; i < epoch->sender_count; i++)
        if (epoch->senders[i].state != SENDER_HEARD)
            stop_waiting(&epoch->senders[i]);
}

void senders_flag_awaited(const struct epoch *epoch, bool ranks[])
{
    for (size_t i = 0; i < epoch->sender_count; i++)
        ranks[epoch->senders[i].rank] = epoch->senders[i].state != SENDER_HEARD;
}

/* A closing rank cannot let time decide: the others may have stopped listening by then. */
bool senders_ask(struct exchanger *exchanger)
{
    struct known_sender *sender;
    bool has_asked = false;

    while ((sender = exchanger->unasked) != NULL &&
           (exchanger->is_closing || engine_wait_is_old(exchanger->engine, &sender->wait))) {
        DL_DELETE(exchanger->unasked, sender);
        sender->state = SENDER_ASKED;
        protocol_ask(exchanger->engine, sender->origin, sender->epoch->key);
        has_asked = true;
    }
    return has_asked;
}
