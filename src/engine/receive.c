#include "engine/receive.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "schedule/circulant.h"
#include "util/memory.h"

enum receive_state {
    RECEIVE_NEW,
    RECEIVE_UNCLEARED,  /* synchronous, and not matched */
    RECEIVE_DECLINED,   /* its payload waits at the origin */
    RECEIVE_EARLY,      /* it has room, and is arriving before its match */
    RECEIVE_STORED,     /* it has arrived before its match */
    RECEIVE_ARRIVING,   /* matched */
    RECEIVE_DELIVERING, /* matched and whole, but the user's buffer is still lent out */
    RECEIVE_DONE,
    RECEIVE_STATES,
};

enum receive_event {
    RECEIVE_MATCHED,
    RECEIVE_HELD, /* until its match, because it is synchronous */
    RECEIVE_GRANTED,
    RECEIVE_REFUSED,
    RECEIVE_LANDED, /* all of it */
    RECEIVE_RELEASED,
    RECEIVE_EVENTS,
};

struct receive {
    struct receiver *receiver;
    enum receive_state state;
    unsigned references; /* its own until it is done, and the store's */
    struct envelope envelope;
    int priority;
    bool is_premature;
    double began_at;

    /* In turn, it waits for earlier headers and for its receive. */
    struct order_entry entry;
    struct unexpected unexpected;
    struct receive *prev, *next;

    struct reservation reservation;
    struct transit transit;
    struct receipt cts;
    UT_hash_handle hh;
    uint64_t announced, landed; /* bytes */

    /* All segments land in one of these two, chosen at the first fragment. */
    struct buffer *landing;
    struct buffer store;  /* in the pool */
    struct buffer target; /* the user's, from the match on */

    struct engine_receive *posted;
    bool is_discarded; /* the user has no place for it */
    struct send *relay;
};

static void handle(struct receive *receive, enum receive_event event);

static void unref(struct receive *receive)
{
    if (--receive->references == 0)
        free(receive);
}

/* A relay may go on forwarding from the store after its own receive is done. */
static void store_released(void *argument)
{
    struct receive *receive = argument;

    credit_release(receive->receiver->credit, &receive->reservation);
    unref(receive);
}

static void target_released(void *receive)
{
    handle(receive, RECEIVE_RELEASED);
}

static void cts_sent(void *receive)
{
    buffer_unref(&((struct receive *)receive)->target);
}

static void granted(void *receive)
{
    handle(receive, RECEIVE_GRANTED);
}

/* A relay's children need the payload, even if its user does not. */
static void choose_landing(struct receive *receive)
{
    if (receive->posted != NULL && (!receive->is_discarded || receive->relay == NULL)) {
        receive->landing = &receive->target;
    } else {
        buffer_allocate(&receive->store, receive->receiver->pool, 0, receive->envelope.length,
                        (struct completion){ store_released, receive });
        receive->references++;
        receive->landing = &receive->store;
    }
    if (receive->relay != NULL)
        send_attach(receive->relay, receive->landing);
}

/* A rank advances its engine for as long as it has something to send. */
static bool always(const struct transit *transit, const bool listeners[])
{
    (void)transit, (void)listeners;
    return true;
}

static void begin_transit(struct receive *receive)
{
    transit_begin(receive->receiver->transits, &receive->transit, always);
}

static void expect_payload(struct receive *receive)
{
    begin_transit(receive);
    if (!envelope_has(&receive->envelope, ENVELOPE_EAGER) && receive->envelope.length > 0)
        HASH_ADD(hh, receive->receiver->expected, entry.key, sizeof(receive->entry.key), receive);
}

static void ask_origin(struct receive *receive)
{
    struct control *control = receive->receiver->control;
    struct late_cts cts = { .serial = receive->envelope.serial,
                            .recipient = { receive->entry.key.order, control->link->rank,
                                           receive->priority },
                            .edge = EDGE_TREE };

    expect_payload(receive);
    control_post(control, receive->envelope.origin,
                 &(struct record){ .kind = RECORD_LATE_CTS, .late_cts = cts }, NULL);
}

/* The receive waits for its CTS to leave, because the link may be closed once it completes. */
static void clear_synchronous(struct receive *receive)
{
    struct answer cts = { receive->entry.key.order, receive->envelope.origin, { EDGE_TREE } };

    expect_payload(receive);
    buffer_ref(&receive->target);
    receive->cts.sent = (struct completion){ cts_sent, receive };
    control_post(receive->receiver->control, receive->envelope.origin,
                 &(struct record){ .kind = RECORD_CTS, .answer = cts }, &receive->cts);
}

static void end_transit(struct receive *receive)
{
    transit_end(receive->receiver->transits, &receive->transit);
}

static void deliver(struct receive *receive)
{
    if (receive->landing == &receive->store) {
        buffer_copy(&receive->target, &receive->store);
        buffer_unref(&receive->store);
    }
    buffer_unref(&receive->target);
}

static void deliver_stored(struct receive *receive)
{
    begin_transit(receive);
    deliver(receive);
}

static void complete(struct receive *receive)
{
    completion_run(receive->posted->done);
    end_transit(receive);
    unref(receive);
}

/* The state changes first, since an action may raise the next event, and free the receive. */
static const struct transition {
    enum receive_state next;
    void (*action)(struct receive *receive);
} transitions[RECEIVE_STATES][RECEIVE_EVENTS] = {
    [RECEIVE_NEW] = { [RECEIVE_MATCHED] = { RECEIVE_ARRIVING, expect_payload },
                      [RECEIVE_HELD] = { RECEIVE_UNCLEARED, NULL },
                      [RECEIVE_GRANTED] = { RECEIVE_EARLY, expect_payload },
                      [RECEIVE_REFUSED] = { RECEIVE_DECLINED, NULL } },
    [RECEIVE_UNCLEARED] = { [RECEIVE_MATCHED] = { RECEIVE_ARRIVING, clear_synchronous } },
    [RECEIVE_DECLINED] = { [RECEIVE_MATCHED] = { RECEIVE_ARRIVING, ask_origin },
                           [RECEIVE_GRANTED] = { RECEIVE_EARLY, ask_origin } },
    [RECEIVE_EARLY] = { [RECEIVE_MATCHED] = { RECEIVE_ARRIVING, NULL },
                        [RECEIVE_LANDED] = { RECEIVE_STORED, end_transit } },
    [RECEIVE_STORED] = { [RECEIVE_MATCHED] = { RECEIVE_DELIVERING, deliver_stored } },
    [RECEIVE_ARRIVING] = { [RECEIVE_LANDED] = { RECEIVE_DELIVERING, deliver } },
    [RECEIVE_DELIVERING] = { [RECEIVE_RELEASED] = { RECEIVE_DONE, complete } },
};

static void handle(struct receive *receive, enum receive_event event)
{
    const struct transition *transition = &transitions[receive->state][event];

    log_set_subject(receive->envelope.origin, receive->reservation.tag);
    if (transition->next == RECEIVE_NEW)
        log_fault("internal error: event %d came to a receive in state %d", (int)event,
                  (int)receive->state);
    receive->state = transition->next;
    if (transition->action != NULL)
        transition->action(receive);
}

/* For a payload that needs no fragment. */
static void land_at_once(struct receive *receive, const void *payload)
{
    choose_landing(receive);
    buffer_write(receive->landing, (struct range){ 0, receive->envelope.length }, payload);
    handle(receive, RECEIVE_LANDED);
}

/* Returns whether the user has a place for the message. */
static bool open_target(struct receiver *receiver, struct engine_receive *posted, uint64_t length,
                        struct buffer *target, struct completion released)
{
    void *place = posted->place(posted, length);

    receiver->counters->receives++;
    buffer_wrap(target, receiver->pool, place, place != NULL ? posted->datatype : &buffer_sink,
                length, released);
    return place != NULL;
}

static void match(struct receive *receive, struct engine_receive *posted)
{
    bool awaits_nothing = receive->state == RECEIVE_UNCLEARED && receive->envelope.length == 0;

    log_set_subject(receive->envelope.origin, receive->reservation.tag);
    receive->posted = posted;
    receive->is_discarded =
        !open_target(receive->receiver, posted, receive->envelope.length, &receive->target,
                     (struct completion){ target_released, receive });
    if (receive->landing == NULL)
        credit_release(receive->receiver->credit, &receive->reservation);
    handle(receive, RECEIVE_MATCHED);
    if (awaits_nothing)
        land_at_once(receive, NULL);
}

static void match_unmatched(struct receive *receive, struct engine_receive *posted)
{
    DL_DELETE(receive->receiver->unmatched, receive);
    match(receive, posted);
}

void receive_post(struct receiver *receiver, struct engine_receive *posted)
{
    log_set_subject(posted->origin, posted->tag);

    struct unexpected *message = match_post(receiver->match, posted);

    if (message != NULL)
        match_unmatched(CONTAINER_OF(message, struct receive, unexpected), posted);
}

void receive_offer_again(struct receiver *receiver, uint64_t channel, uint64_t tag)
{
    struct unexpected *message;

    while ((message = match_take_put_off(receiver->match, channel, tag)) != NULL) {
        struct receive *receive = CONTAINER_OF(message, struct receive, unexpected);

        match_unmatched(receive, match_take_posted(receiver->match, &receive->envelope, tag));
    }
}

static void come_in_turn(void *argument)
{
    struct receive *receive = argument;
    struct match *table = receive->receiver->match;
    uint64_t tag = receive->reservation.tag;

    log_set_subject(receive->envelope.origin, tag);

    struct engine_receive *posted = match_take_posted(table, &receive->envelope, tag);

    receive->is_premature = false;
    if (posted != NULL)
        match_unmatched(receive, posted);
    else
        match_add_unexpected(table, &receive->envelope, tag, &receive->unexpected);
}

static struct receive *create(struct receiver *receiver, const struct header *header)
{
    const struct envelope *envelope = &header->envelope;
    struct receive *receive = allocate(sizeof(*receive));

    *receive = (struct receive){
        .receiver = receiver,
        .references = 1,
        .envelope = *envelope,
        .priority = header->route->priority,
        .entry = { .key = { envelope->origin, header->route->order },
                   .in_turn = { come_in_turn, receive } },
        .reservation = { .origin = envelope->origin,
                         .tag = header->route->tag,
                         .length = envelope->length,
                         .granted = { granted, receive } },
    };
    return receive;
}

/* Each rank that has segments for this one waits to hear whether it wants them. */
static void answer_sources(struct receiver *receiver, int parent, const struct header *header,
                           bool is_declined)
{
    const struct envelope *envelope = &header->envelope;
    uint32_t seat = header->route->seat;
    struct record record = { .kind = is_declined ? RECORD_DECLINE : RECORD_CTS,
                             .answer = { header->route->order, envelope->origin, { EDGE_TREE } } };

    if (envelope_has(envelope, ENVELOPE_WANTS_CTS))
        control_post(receiver->control, parent, &record, NULL);
    if (seat == 0)
        return;

    struct circulant graph = circulant_of(envelope->seats);

    for (uint32_t round = 0; round < graph.rounds; round++) {
        uint32_t previous = circulant_previous(&graph, seat, round);

        record.answer.edge = EDGE_FIRST_ROUND + round;
        if (circulant_stripe(&graph, seat, round, envelope_segment_count(envelope)).count > 0)
            control_post(receiver->control,
                         previous > 0 ? header->circle[previous - 1].rank : envelope->origin,
                         &record, NULL);
    }
}

static void wait_for_receive(struct receive *receive, bool is_in_turn)
{
    struct receiver *receiver = receive->receiver;

    receive->began_at = control_now(receiver->control);
    receive->is_premature = !is_in_turn;
    DL_APPEND(receiver->unmatched, receive);
    if (is_in_turn)
        match_add_unexpected(receiver->match, &receive->envelope, receive->reservation.tag,
                             &receive->unexpected);
    else
        order_wait(receiver->order, &receive->entry);
}

static void take_synchronous(struct receiver *receiver, const struct header *header,
                             struct engine_receive *posted, bool is_in_turn)
{
    struct receive *receive = create(receiver, header);

    handle(receive, RECEIVE_HELD);
    if (posted != NULL)
        match(receive, posted);
    else
        wait_for_receive(receive, is_in_turn);
}

static void take_ordinary(struct receiver *receiver, int peer, const struct record *record,
                          struct engine_receive *posted, bool is_in_turn)
{
    const struct header *header = &record->header;
    bool is_eager = envelope_has(&header->envelope, ENVELOPE_EAGER);
    struct receive *receive = create(receiver, header);
    bool is_declined = posted == NULL && !credit_reserve(receiver->credit, &receive->reservation,
                                                         header->route->has_credit || is_eager);

    answer_sources(receiver, peer, header, is_declined);
    receive->relay = send_relayed(receiver->sender, peer, record, is_declined);
    if (posted != NULL) {
        match(receive, posted);
        return;
    }
    wait_for_receive(receive, is_in_turn);
    handle(receive, is_declined ? RECEIVE_REFUSED : RECEIVE_GRANTED);
    if (is_eager)
        land_at_once(receive, record->payload);
}

/* The common case for small messages, which needs no state. */
static void take_expected_eager(struct receiver *receiver, int peer, const struct record *record,
                                struct engine_receive *posted)
{
    uint64_t length = record->header.envelope.length;
    struct buffer target;

    open_target(receiver, posted, length, &target, posted->done);
    buffer_write(&target, (struct range){ 0, length }, record->payload);
    buffer_unref(&target);
    send_relayed(receiver->sender, peer, record, false);
}

void receive_take_header(struct receiver *receiver, int peer, const struct record *record)
{
    const struct envelope *envelope = &record->header.envelope;
    const struct stop *self = record->header.route;
    bool is_in_turn =
        order_is_in_turn(receiver->order, (struct message_key){ envelope->origin, self->order });

    log_set_subject(envelope->origin, self->tag);
    if (envelope->origin != receiver->control->link->rank)
        receiver->counters->received_bytes += envelope->length;
    if (envelope_has(envelope, ENVELOPE_WANTS_ACK))
        inbound_note_eager(receiver->inbound, peer, envelope->length);
    if (self->has_credit)
        credit_note_spent(receiver->credit, envelope->origin, envelope->length);

    struct engine_receive *posted =
        is_in_turn ? match_take_posted(receiver->match, envelope, self->tag) : NULL;

    if (envelope_has(envelope, ENVELOPE_SYNCHRONOUS)) {
        take_synchronous(receiver, &record->header, posted, is_in_turn);
    } else {
        if (posted != NULL && envelope_has(envelope, ENVELOPE_EAGER))
            take_expected_eager(receiver, peer, record, posted);
        else
            take_ordinary(receiver, peer, record, posted, is_in_turn);

        /* Only its children ask for more, or a wide multicast would flood the origin with grants.
         */
        credit_replenish(receiver->credit, envelope->origin, envelope->length,
                         !self->has_credit && peer == envelope->origin);
    }
    if (is_in_turn)
        order_advance(receiver->order, envelope->origin);
}

static void segment_landed(void *argument, struct range segment)
{
    struct receive *receive = argument;

    if (receive->relay != NULL && !send_note_landed(receive->relay, segment))
        log_fatal("rank %d's message with tag %" PRIu64 " came with one segment twice",
                  receive->envelope.origin, receive->reservation.tag);
    receive->landed += segment.length;
    if (receive->landed < receive->envelope.length)
        return;
    if (receive->relay != NULL)
        send_note_whole(receive->relay, receive->landing == &receive->target);
    handle(receive, RECEIVE_LANDED);
}

/* A relay's segments may come in any order, but keep to the message's size. Others come in order.
 */
static bool fits(const struct receive *receive, struct range segment)
{
    uint64_t size = receive->envelope.segment_size,
             rest = receive->envelope.length - segment.offset;

    if (segment.length > receive->envelope.length - receive->announced)
        return false;
    if (receive->relay == NULL)
        return segment.offset == receive->announced;
    return segment.offset % size == 0 && segment.length == (rest < size ? rest : size);
}

static bool count_announced(struct receive *receive, const struct fragment *fragment)
{
    uint64_t length = receive->envelope.length;

    if (fragment->offset >= length ||
        ((fragment->flags & FRAGMENT_INLINE) != 0 && fragment->size > length - fragment->offset))
        return false;
    for (uint32_t i = 0; i < fragment->count; i++) {
        struct range segment = fragment_segment(fragment, length, i);

        if (!fits(receive, segment))
            return false;
        receive->announced += segment.length;
    }
    return true;
}

bool receive_take_fragment(struct receiver *receiver, int peer, const struct record *record)
{
    const struct fragment *fragment = &record->fragment;
    struct message_key key = { fragment->origin, fragment->order };
    struct receive *receive;

    HASH_FIND(hh, receiver->expected, &key, sizeof(key), receive);
    if (receive == NULL || fragment->tag >= receiver->control->link->tags ||
        !count_announced(receive, fragment))
        return false;
    log_set_subject(peer, receive->reservation.tag);
    if (receive->announced == receive->envelope.length)
        HASH_DEL(receiver->expected, receive);
    if (receive->landing == NULL)
        choose_landing(receive);
    inbound_take_fragment(
        receiver->inbound, peer, record,
        (struct destination){ receive->landing, segment_landed, receive, receive->priority });
    return true;
}

static const char *remark_on(const struct receive *receive)
{
    if (receive->is_premature)
        return "behind an earlier message";
    return receive->state == RECEIVE_DECLINED ? "declined: over RAMIFY_EARLY_LIMIT" : NULL;
}

void receive_report(const struct receiver *receiver, struct report *report)
{
    const struct receive *receive;

    DL_FOREACH (receiver->unmatched, receive)
        report_add(report,
                   &(struct report_line){ .kind = REPORT_ARRIVAL,
                                          .peer = receive->envelope.origin,
                                          .tag = receive->reservation.tag,
                                          .size = receive->envelope.length,
                                          .age = control_now(receiver->control) - receive->began_at,
                                          .remark = remark_on(receive) });
}

void receive_drop_unmatched(struct receiver *receiver)
{
    enum {
        MOST_NAMED = 10
    };
    uint64_t count = 0;
    struct receive *receive, *next;

    /* Or they would be granted the room that the others leave. */
    credit_forget_declined(receiver->credit);
    DL_FOREACH_SAFE (receiver->unmatched, receive, next) {
        if (++count <= MOST_NAMED)
            log_warning("nobody received the %" PRIu64 " bytes that rank %d sent with tag %" PRIu64,
                        receive->envelope.length, receive->envelope.origin,
                        receive->reservation.tag);
        if (receive->landing != NULL)
            buffer_unref(&receive->store);
        unref(receive);
    }
    if (count > MOST_NAMED)
        log_warning("nobody received %" PRIu64 " further messages", count - MOST_NAMED);
}
