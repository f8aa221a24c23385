/* Transfers, and the account of what each receive must get. */
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "simulation/world.h"
#include "support/rotated.h"
#include "support/unit.h"
#include "util/memory.h"

/* One recipient's share of a send. */
struct entry {
    const struct action *send;
    uint64_t barriers; /* that its origin had passed */
    bool is_held, varies;
};

/* For one recipient, origin, channel and tag. */
struct pairing {
    UT_array entries;
    size_t matched;
};

struct send {
    struct rank *rank;
    const struct action *action;
    struct rotated payload;
    size_t places[]; /* of its entries */
};

/* In its rank's list, in the order of posting, until it completes. */
struct receive {
    struct engine_receive posted;
    struct rank *rank;
    const struct action *action;
    struct entry entry; /* without a send until it has matched */
    struct rotated payload;
    bool is_discarded;
    struct receive *prev, *next;
};

static struct pairing *pairing_of(struct rank *rank, int origin, uint64_t channel, uint64_t tag)
{
    if (rank->pairings == NULL)
        rank->pairings =
            allocate_zeroed((size_t)world.script.ranks * CHANNELS * TAGS, sizeof(struct pairing));
    return &rank->pairings[((uint64_t)origin * CHANNELS + channel) * TAGS + tag];
}

static struct entry *entry_at(const struct pairing *pairing, size_t place)
{
    return (struct entry *)utarray_front(&pairing->entries) + place;
}

static struct pairing *pairing_of_send(const struct action *send, uint32_t index)
{
    const struct engine_recipient *recipient = &send->message.recipients[index];

    return pairing_of(&world.ranks[recipient->rank], send->rank, send->message.channel,
                      recipient->tag);
}

static struct pairing *pairing_of_receive(const struct receive *receive)
{
    const struct action *action = receive->action;

    return pairing_of(receive->rank, action->origin, action->channel, action->tag);
}

static struct rotated draw_payload(size_t length)
{
    enum rotated_kind kind = draw(&world.dice, 2) ? ROTATED_NOT : draw(&world.dice, ROTATED_KINDS);

    return (struct rotated){ kind, allocate_zeroed(length, 1), .length = length };
}

static void scrap(struct rotated *payload)
{
    explicit_bzero(payload->bytes, payload->length);
    free(payload->bytes);
}

/* What has left its origin and has not matched is held by its recipient, or soon will be. */
static void sent(void *argument)
{
    struct send *send = argument;
    const struct engine_message *message = &send->action->message;

    for (uint32_t i = 0; i < message->recipient_count; i++) {
        struct pairing *pairing = pairing_of_send(send->action, i);

        if (send->places[i] < pairing->matched)
            continue;
        REQUIRE(!message->synchronous);
        entry_at(pairing, send->places[i])->is_held = true;
        world.ranks[message->recipients[i].rank].held_bytes += message->length;
    }
    send->rank->unfinished_eager_sends -= !message->synchronous;
    if (send->action->blocks)
        send->rank->blocking_send = NULL;
    world_note_completion(send->rank, send->action->blocks);
    scrap(&send->payload);
    free(send);
}

static enum interest_level ask(const void *send)
{
    return ((const struct send *)send)->action->blocks ? INTEREST_CERTAIN : INTEREST_NONE;
}

void ledger_send(struct rank *rank, const struct action *action)
{
    struct engine_message message = action->message;
    struct send *send = allocate(sizeof(*send) + message.recipient_count * sizeof(size_t));

    *send = (struct send){ rank, action, draw_payload(message.length) };
    send->payload.varies = send->payload.kind == ROTATED_OPAQUE && message.identity == NULL;
    for (uint32_t i = 0; i < message.recipient_count; i++) {
        struct pairing *pairing = pairing_of_send(action, i);
        struct entry entry = { action, rank->barriers, false, send->payload.varies };

        send->places[i] = utarray_len(&pairing->entries);
        if (utarray_len(&pairing->entries) == 0)
            pairing->entries = VECTOR_OF(struct entry);
        utarray_push_back(&pairing->entries, &entry);
    }
    span_copy(rotated_span(&send->payload),
              (struct span){ (void *)world_bytes(action->value), message.length, NULL });
    message.data = rotated_data(&send->payload);
    message.datatype = rotated_datatype(&send->payload);
    message.interest = (struct interest){ ask, send };
    rank->blocking_send = action->blocks ? action : NULL;
    message.done = (struct completion){ sent, send };
    rank->unfinished++;
    rank->unfinished_eager_sends += !message.synchronous;
    rank->is_blocked = action->blocks;
    engine_send(rank->engine, &message);
}

static bool is_next_to_match(const struct receive *receive)
{
    const struct receive *other = receive->rank->receives;

    while (other->entry.send != NULL || pairing_of_receive(other) != pairing_of_receive(receive))
        other = other->next;
    return other == receive;
}

static void *place(struct engine_receive *posted, uint64_t length)
{
    struct receive *receive = CONTAINER_OF(posted, struct receive, posted);
    struct pairing *pairing = pairing_of_receive(receive);

    REQUIRE(receive->entry.send == NULL && is_next_to_match(receive));
    REQUIRE(pairing->matched < utarray_len(&pairing->entries));
    receive->entry = *entry_at(pairing, pairing->matched++);
    REQUIRE(length == receive->entry.send->message.length);
    receive->rank->held_bytes -= receive->entry.is_held ? length : 0;
    receive->payload = draw_payload(length);
    receive->is_discarded = draw(&world.dice, 30) == 0;
    posted->datatype = rotated_datatype(&receive->payload);
    return receive->is_discarded ? NULL : rotated_data(&receive->payload);
}

/* Any one packed copy will do, but not parts of two. */
static void undo_variation(struct span got, unsigned char first_byte)
{
    unsigned char *bytes = got.bytes, added = bytes[0] - first_byte;

    for (size_t i = 0; added != 0 && i < got.length; i++)
        bytes[i] -= added;
}

static void received(void *argument)
{
    struct receive *receive = argument;
    const struct action *send = receive->entry.send;

    REQUIRE(send != NULL);

    struct span got = { allocate(send->message.length), send->message.length, NULL };

    span_copy(got, rotated_span(&receive->payload));
    if (receive->entry.varies && got.length > 0)
        undo_variation(got, world_bytes(send->value)[0]);
    REQUIRE(receive->is_discarded || memcmp(got.bytes, world_bytes(send->value), got.length) == 0);
    free(got.bytes);
    DL_DELETE(receive->rank->receives, receive);
    world_note_completion(receive->rank, receive->action->blocks);
    scrap(&receive->payload);
    free(receive);
}

void ledger_receive(struct rank *rank, const struct action *action)
{
    struct receive *receive = allocate(sizeof(*receive));

    *receive = (struct receive){ .posted = { .origin = action->origin,
                                             .channel = action->channel,
                                             .tag = action->tag,
                                             .place = place,
                                             .done = { received, receive } },
                                 .rank = rank,
                                 .action = action };
    DL_APPEND(rank->receives, receive);
    rank->unfinished++;
    rank->is_blocked = action->blocks;
    engine_receive(rank->engine, &receive->posted);
}

/* The oldest, so that the cancellation changes which receive gets which message. */
void ledger_cancel(struct rank *rank)
{
    struct receive *receive = rank->receives;

    if (receive == NULL)
        return;

    bool cancelled = engine_cancel(rank->engine, &receive->posted);

    REQUIRE(cancelled == (receive->entry.send == NULL));
    if (!cancelled)
        return;
    DL_DELETE(rank->receives, receive);
    DL_APPEND(rank->receives, receive);
    engine_receive(rank->engine, &receive->posted);
}

/* No receive may still wait for a header of the origin, which has sent nothing since its flush. */
void ledger_check_flush(const struct rank *origin)
{
    const struct receive *receive;

    for (int rank = 0; rank < world.script.ranks; rank++)
        DL_FOREACH (world.ranks[rank].receives, receive)
            if (receive->action->origin == origin->number && receive->entry.send == NULL)
                REQUIRE(pairing_of_receive(receive)->matched ==
                        utarray_len(&pairing_of_receive(receive)->entries));
}

/* No receive may be unfinished whose eager message was sent before the barrier. */
void ledger_check_barrier(const struct rank *rank)
{
    REQUIRE(rank->unfinished_eager_sends == 0);
    for (const struct receive *receive = rank->receives; receive != NULL; receive = receive->next) {
        const struct pairing *pairing = pairing_of_receive(receive);
        const struct entry *entry = &receive->entry;

        if (entry->send == NULL && pairing->matched < utarray_len(&pairing->entries))
            entry = entry_at(pairing, pairing->matched);
        REQUIRE(entry->send == NULL || entry->barriers > rank->barriers ||
                entry->send->message.synchronous);
    }
}

bool ledger_awaits_header(const struct rank *rank)
{
    const struct receive *receive;

    DL_FOREACH (rank->receives, receive)
        if (receive->entry.send == NULL)
            return true;
    return false;
}

static bool depends_on_stopped(const struct receive *receive)
{
    struct span bytes = { receive->payload.bytes, receive->payload.length, NULL };

    /* The link may be reading a packed copy that is unpacked only afterwards. */
    if (receive->payload.kind >= ROTATED_IRREGULAR)
        bytes = (struct span){ NULL, SIZE_MAX, NULL };
    for (int other = 0; other < world.script.ranks; other++)
        if (world.ranks[other].is_stopped &&
            (other == receive->action->origin ||
             (receive->entry.send != NULL &&
              network_entangles(world.network, receive->rank->number, other, bytes))))
            return true;
    return false;
}

bool ledger_is_held_up(const struct rank *rank)
{
    const struct receive *receive;

    DL_FOREACH (rank->receives, receive) {
        const struct pairing *pairing = pairing_of_receive(receive);

        if ((receive->entry.send != NULL || pairing->matched < utarray_len(&pairing->entries)) &&
            !depends_on_stopped(receive))
            return true;
    }
    return false;
}

void ledger_clear(struct rank *rank)
{
    for (int i = 0; rank->pairings != NULL && i < world.script.ranks * CHANNELS * TAGS; i++) {
        REQUIRE(rank->pairings[i].matched == utarray_len(&rank->pairings[i].entries));
        utarray_done(&rank->pairings[i].entries);
    }
    free(rank->pairings);
}
