#include "engine/backlog.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/countdown.h"
#include "util/memory.h"

struct backlog_part {
    struct split_message *message;
    struct engine_recipient recipient;
    struct completion done;
    struct hold hold;
    struct backlog_part *prev, *next;
};

/* It leaves as several messages, and completes with the last. */
struct split_message {
    struct countdown countdown;
    struct engine_message message;
    struct transits *transits;
    struct transit transit;
    uint32_t part_count;
    struct backlog_part parts[];
};

void backlog_init(struct backlog *backlog, struct origin *origin)
{
    size_t ranks = (size_t)origin->control->link->size;

    *backlog = (struct backlog){ origin, allocate_zeroed(ranks, sizeof(struct backlog_part *)), 0 };
}

void backlog_destroy(struct backlog *backlog)
{
    free(backlog->queues);
}

static void split_done(void *argument)
{
    struct split_message *split = argument;

    completion_run(split->message.done);
    if (!split->message.synchronous)
        transit_end(split->transits, &split->transit);
}

static void send_part(struct backlog *backlog, struct split_message *split,
                      const struct engine_recipient recipients[], uint32_t count,
                      struct completion done)
{
    struct engine_message part = split->message;

    part.recipients = recipients;
    part.recipient_count = count;
    part.done = done;
    origin_send(backlog->origin, &part);
}

static bool admit(struct backlog *backlog, int rank)
{
    return backlog->queues[rank] == NULL && credit_take_slot(backlog->origin->credit, rank);
}

static void put_off(struct backlog *backlog, struct split_message *split,
                    struct engine_recipient recipient)
{
    struct backlog_part *part = &split->parts[split->part_count++];

    *part = (struct backlog_part){ .message = split,
                                   .recipient = recipient,
                                   .done = countdown_add(&split->countdown) };
    hold_begin(backlog->origin->sender->holds, &part->hold, HOLD_UNSENT, recipient.rank, 0,
               split->message.interest);
    DL_APPEND(backlog->queues[recipient.rank], part);
    backlog->count++;
}

void backlog_release(struct backlog *backlog, int peer)
{
    struct backlog_part *part;

    while ((part = backlog->queues[peer]) != NULL &&
           credit_take_slot(backlog->origin->credit, peer)) {
        struct engine_recipient recipient = part->recipient;

        DL_DELETE(backlog->queues[peer], part);
        backlog->count--;
        hold_end(backlog->origin->sender->holds, &part->hold);
        log_set_subject(peer, recipient.tag);
        send_part(backlog, part->message, &recipient, 1, part->done);
    }
}

/* The recipients before `first` have been admitted. */
static void split_off(struct backlog *backlog, const struct engine_message *message, uint32_t first)
{
    uint32_t count = message->recipient_count, admitted_count = 0;
    struct engine_recipient *admitted = allocate(count * sizeof(*admitted));
    struct split_message *split =
        allocate(sizeof(*split) + (count - first) * sizeof(struct backlog_part));

    *split =
        (struct split_message){ .countdown = countdown_to((struct completion){ split_done, split }),
                                .message = *message,
                                .transits = backlog->origin->control->transits };
    if (!message->synchronous)
        transit_begin(split->transits, &split->transit, transit_always_ends);
    for (uint32_t i = 0; i < count; i++)
        if (i < first || admit(backlog, message->recipients[i].rank))
            admitted[admitted_count++] = message->recipients[i];
        else
            put_off(backlog, split, message->recipients[i]);
    send_part(backlog, split, admitted, admitted_count, countdown_add(&split->countdown));
    free(admitted);

    /* Headers that had credit have freed their slots, and no grant will come for those. */
    for (uint32_t i = 0; i < split->part_count; i++)
        backlog_release(backlog, split->parts[i].recipient.rank);
    countdown_finish_part(split);
}

void backlog_send(struct backlog *backlog, const struct engine_message *message)
{
    uint32_t admitted = 0;

    while (admitted < message->recipient_count &&
           admit(backlog, message->recipients[admitted].rank))
        admitted++;
    if (admitted == message->recipient_count)
        origin_send(backlog->origin, message);
    else
        split_off(backlog, message, admitted);
}
