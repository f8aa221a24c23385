#include "engine/receive.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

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
    bool is_premature;
    bool has_reported; /* that it declined; otherwise the origin still awaits its CTS */
    double began_at;

    /* In turn, it waits for earlier headers and for its receive. */
    struct order_entry entry;
    struct unexpected unexpected;
    struct receive *prev, *next;

    struct reservation reservation;
    struct transit transit;
    struct receipt cts;
    struct assembly assembly;
    struct subtree *subtree;

    /* All segments land in one of these two, chosen at the first fragment. */
    struct buffer store;  /* in the pool */
    struct buffer target; /* the user's, from the match on */

    struct engine_receive *posted;
    bool is_discarded; /* the user has no place for it */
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

static struct pool *pool_of(const struct receiver *receiver)
{
    return receiver->assembler.inbound->pool;
}

static struct order *order_of(const struct receiver *receiver)
{
    return receiver->assembler.order;
}

/* A relay's children need the payload, even if its user does not. */
static void choose_buffer(struct assembly *assembly)
{
    struct receive *receive = CONTAINER_OF(assembly, struct receive, assembly);

    if (receive->posted != NULL && (!receive->is_discarded || assembly->relay == NULL)) {
        assembly->buffer = &receive->target;
    } else {
        buffer_allocate(&receive->store, pool_of(receive->receiver), 0, receive->envelope.length,
                        (struct completion){ store_released, receive });
        credit_note_stored(receive->receiver->credit, &receive->reservation);
        receive->references++;
        assembly->buffer = &receive->store;
    }
    if (assembly->relay != NULL)
        relay_attach(assembly->relay, assembly->buffer);
}

static void note_whole(struct assembly *assembly)
{
    struct receive *receive = CONTAINER_OF(assembly, struct receive, assembly);

    subtree_note_whole(receive->subtree);
    credit_note_landed(receive->receiver->credit, &receive->reservation);
    handle(receive, RECEIVE_LANDED);
}

void receiver_init(struct receiver *receiver, struct inbound *inbound, struct order *order)
{
    receiver->assembler = (struct assembler){
        .inbound = inbound, .order = order, .choose_buffer = choose_buffer, .whole = note_whole
    };
}

static void begin_transit(struct receive *receive)
{
    transit_begin(receive->receiver->control->transits, &receive->transit, transit_always_ends);
}

static void expect_payload(struct receive *receive)
{
    begin_transit(receive);
    if (!envelope_has(&receive->envelope, ENVELOPE_EAGER) && receive->envelope.length > 0)
        assembly_expect(&receive->assembly);
}

static void post_cts(struct receive *receive, struct receipt *receipt)
{
    struct answer cts = { receive->entry.key.order, receive->envelope.origin, { EDGE_TREE } };

    control_post(receive->receiver->control, receive->envelope.origin,
                 &(struct record){ .kind = RECORD_CTS, .answer = cts }, receipt);
}

static void ask_origin(struct receive *receive)
{
    expect_payload(receive);
    if (receive->has_reported)
        assembly_ask_origin(&receive->assembly);
    else
        post_cts(receive, NULL);
}

/* The receive waits for its CTS to leave, because the link may be closed once it completes. */
static void clear_synchronous(struct receive *receive)
{
    expect_payload(receive);
    buffer_ref(&receive->target);
    receive->cts.sent = (struct completion){ cts_sent, receive };
    post_cts(receive, &receive->cts);
}

static void end_transit(struct receive *receive)
{
    transit_end(receive->receiver->control->transits, &receive->transit);
}

static void deliver(struct receive *receive)
{
    if (receive->assembly.buffer == &receive->store) {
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
    receive->receiver->matched--;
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
    choose_buffer(&receive->assembly);
    buffer_write(receive->assembly.buffer, (struct range){ 0, receive->envelope.length }, payload);
    note_whole(&receive->assembly);
}

/* Returns whether the user has a place for the message. */
static bool open_target(struct receiver *receiver, struct engine_receive *posted, uint64_t length,
                        struct buffer *target, struct completion released)
{
    void *place = posted->place(posted, length);

    receiver->counters->receives += channel_is_counted(posted->channel);
    buffer_wrap(target, pool_of(receiver), place, place != NULL ? posted->datatype : &buffer_sink,
                length, released);
    return place != NULL;
}

static void match(struct receive *receive, struct engine_receive *posted)
{
    bool awaits_nothing = receive->state == RECEIVE_UNCLEARED && receive->envelope.length == 0;

    log_set_subject(receive->envelope.origin, receive->reservation.tag);
    receive->posted = posted;
    receive->receiver->matched++;
    receive->is_discarded =
        !open_target(receive->receiver, posted, receive->envelope.length, &receive->target,
                     (struct completion){ target_released, receive });
    if (receive->assembly.buffer == NULL)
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
        .entry = { .key = { envelope->origin, header->route->order },
                   .in_turn = { come_in_turn, receive } },
        .reservation = { .origin = envelope->origin,
                         .tag = header->route->tag,
                         .length = envelope->length,
                         .serial = envelope->serial,
                         .granted = { granted, receive } },
        .assembly = { .assembler = &receiver->assembler,
                      .envelope = &receive->envelope,
                      .key = { envelope->origin, header->route->order },
                      .tag = header->route->tag,
                      .priority = header->route->priority,
                      .seat = header->route->seat },
    };
    return receive;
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
        order_wait(order_of(receiver), &receive->entry);
}

static void take_synchronous(struct receiver *receiver, const struct header *header,
                             struct engine_receive *posted, bool is_in_turn)
{
    struct receive *receive = create(receiver, header);

    handle(receive, RECEIVE_HELD);
    if (posted != NULL) {
        match(receive, posted);
        return;
    }
    credit_reserve_header(receiver->credit, &receive->reservation);
    wait_for_receive(receive, is_in_turn);
}

static void take_ordinary(struct receiver *receiver, int peer, const struct record *record,
                          struct engine_receive *posted, bool is_in_turn)
{
    const struct header *header = &record->header;
    bool is_eager = envelope_has(&header->envelope, ENVELOPE_EAGER);
    struct receive *receive = create(receiver, header);
    bool is_declined = posted == NULL && !credit_reserve(receiver->credit, &receive->reservation,
                                                         header->route->has_credit);

    receive->has_reported = subtree_reports(header, peer);
    if (receive->has_reported || !is_declined)
        assembly_answer_sources(&receive->assembly, peer, header, is_declined);
    receive->assembly.relay = relay_open(receiver->relayer, record, is_declined,
                                         posted != NULL && datatype_is_on_device(posted->datatype));
    receive->subtree = subtree_open(receiver->subtrees, peer, header, is_declined);
    if (posted != NULL) {
        match(receive, posted);
        return;
    }
    receiver->counters->early_messages += channel_is_counted(header->envelope.channel);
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
    relay_open(receiver->relayer, record, false, false);
    subtree_open(receiver->subtrees, peer, &record->header, false);
}

/* A parent that was late and the origin that has stood in for it both send the header. */
static void take_duplicate(struct receiver *receiver, int peer, const struct header *header)
{
    struct answer decline = { header->route->order, header->envelope.origin, { EDGE_TREE } };

    if (envelope_has(&header->envelope, ENVELOPE_WANTS_CTS))
        control_post(receiver->control, peer,
                     &(struct record){ .kind = RECORD_DECLINE, .answer = decline }, NULL);
    subtrees_take_duplicate(receiver->subtrees, peer, header);
}

void receive_take_header(struct receiver *receiver, int peer, const struct record *record)
{
    const struct envelope *envelope = &record->header.envelope;
    const struct stop *self = record->header.route;
    struct message_key key = { envelope->origin, self->order };
    bool is_in_turn = order_is_in_turn(order_of(receiver), key);
    bool is_synchronous = envelope_has(envelope, ENVELOPE_SYNCHRONOUS);

    log_set_subject(envelope->origin, self->tag);
    if (stop_is_holder(self)) {
        assembler_take_graft(&receiver->assembler, receiver->relayer, record);
        return;
    }
    if (envelope_has(envelope, ENVELOPE_WANTS_ACK))
        inbound_note_eager(receiver->assembler.inbound, peer, envelope->length);
    if (order_has_come(order_of(receiver), key)) {
        take_duplicate(receiver, peer, &record->header);
        return;
    }
    if (envelope->origin != receiver->control->link->rank && channel_is_counted(envelope->channel))
        receiver->counters->received_bytes += envelope->length;
    credit_note_spent(receiver->credit, envelope->origin, envelope->length, self->has_credit);

    struct engine_receive *posted =
        is_in_turn ? match_take_posted(receiver->match, envelope, self->tag) : NULL;

    if (is_synchronous)
        take_synchronous(receiver, &record->header, posted, is_in_turn);
    else if (posted != NULL && envelope_has(envelope, ENVELOPE_EAGER))
        take_expected_eager(receiver, peer, record, posted);
    else
        take_ordinary(receiver, peer, record, posted, is_in_turn);

    /* Only its children ask for more, or a wide multicast would flood the origin with grants. */
    credit_replenish(receiver->credit, envelope->origin, envelope->length,
                     !self->has_credit && !is_synchronous && peer == envelope->origin);
    if (is_in_turn)
        order_advance(order_of(receiver), envelope->origin);
}

static const char *remark_on(const struct receive *receive)
{
    if (receive->is_premature)
        return "behind an earlier message";
    if (receive->envelope.channel >= ENGINE_FIRST_OPEN_CHANNEL)
        return "for an exchange that this rank has not started";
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
        if (receive->assembly.buffer != NULL)
            buffer_unref(&receive->store);
        unref(receive);
    }
    if (count > MOST_NAMED)
        log_warning("nobody received %" PRIu64 " further messages", count - MOST_NAMED);
}
