#include "engine/send.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <utlist.h>

#include "schedule/circulant.h"
#include "util/hash.h"
#include "util/memory.h"

enum {
    NO_PARENT = -1
};

struct send {
    struct transfer transfer;
    struct sender *sender;
    struct transit transit;
    bool is_in_transit, is_relay, is_own_multicast, is_declined, is_kept;
    uint64_t tag;

    /* The answers on which the count of late CTSs depends, or the start of a synchronous send.
     * While there are any, or the origin is owed late CTSs, the send holds a reference to itself.
     */
    uint32_t unanswered;
    int64_t late_count;
    uint32_t silent_seats; /* of the origin's neighbours in a circulant graph */
    UT_hash_handle hh;

    /* Of a relay. */
    int parent; /* if that awaits a report */
    uint64_t order;
    double began_at;
    struct send *prev, *next;
};

static struct send *send_of(const struct flow *flow)
{
    return CONTAINER_OF(flow->transfer, struct send, transfer);
}

static struct outbound *outbound_of(const struct sender *sender)
{
    return sender->scheduler->outbound;
}

static bool peers_listen(const struct transit *transit, const bool listeners[])
{
    const struct flow *flow;

    DL_FOREACH (CONTAINER_OF(transit, const struct send, transit)->transfer.flows, flow)
        if (!listeners[flow->item.peer])
            return false;
    return true;
}

static void begin_transit(struct send *send)
{
    send->is_in_transit = true;
    transit_begin(send->sender->transits, &send->transit, peers_listen);
}

static void destroy(void *argument)
{
    struct send *send = argument;
    struct sender *sender = send->sender;

    sender->own_multicasts -= send->is_own_multicast;
    if (send->is_relay)
        DL_DELETE(sender->relays, send);
    transit_end(sender->transits, &send->transit);
    free(send);
}

/* Its creator holds one reference, and counts as one missing answer. */
static struct send *create(struct sender *sender, const struct header *header)
{
    struct send *send = allocate(sizeof(*send));

    *send = (struct send){
        .sender = sender, .tag = header->route->tag, .unanswered = 1, .parent = NO_PARENT
    };
    transfer_init(&send->transfer, sender->scheduler, &header->envelope,
                  (struct completion){ destroy, send });
    transfer_ref(&send->transfer);
    return send;
}

static void start_synchronous(struct send *send)
{
    struct flow *flow;

    begin_transit(send);
    DL_FOREACH (send->transfer.flows, flow)
        flow_handle(flow, FLOW_CLEARED);
}

static void report_subtree(struct sender *sender, int parent, int origin, uint64_t order,
                           uint32_t late_count)
{
    struct answer report = { .order = order, .origin = origin, .late_count = late_count };

    control_post(outbound_of(sender)->control, parent,
                 &(struct record){ .kind = RECORD_SUBTREE, .answer = report }, NULL);
}

static void settle_if_answered(struct send *send)
{
    struct sender *sender = send->sender;

    if (send->unanswered > 0 || (send->is_kept && send->late_count > 0))
        return;
    if (send->is_kept)
        HASH_DEL(sender->kept, send);
    if (send->parent != NO_PARENT)
        report_subtree(sender, send->parent, send->transfer.envelope.origin, send->order,
                       (uint32_t)send->late_count);
    if (!send->is_in_transit)
        start_synchronous(send);
    transfer_unref(&send->transfer);
}

static void count_answer(struct send *send)
{
    send->unanswered--;
    settle_if_answered(send);
}

static void take_report(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct send *send = argument;

    (void)kind;
    send->late_count += answer->late_count;
    count_answer(send);
}

static void take_cts(void *flow, enum record_kind kind, const struct answer *answer)
{
    (void)answer;
    flow_handle(flow, kind == RECORD_CTS ? FLOW_CLEARED : FLOW_DECLINED);
}

/* The flow has not waited for this, and may be done. */
static void take_sign_of_life(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct flow *flow = argument;

    (void)kind, (void)answer;
    flow->peer_is_silent = false;
    flow_handle(flow, FLOW_CLEARED);
    transfer_unref(flow->transfer);
}

/* An origin's stripes start together. Otherwise the first would fill the window, out of turn. */
static void take_seat_answer(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct flow *flow = argument;
    struct send *send = send_of(flow);

    (void)answer;
    transfer_ref(&send->transfer);
    if (kind == RECORD_DECLINE)
        flow_handle(flow, FLOW_DECLINED);
    if (--send->silent_seats == 0)
        DL_FOREACH (send->transfer.flows, flow)
            if (flow->seat > 0)
                flow_handle(flow, FLOW_CLEARED);
    transfer_unref(&send->transfer);
}

/* No payload leaves until every receive has matched. */
static void take_match(void *flow, enum record_kind kind, const struct answer *answer)
{
    (void)kind, (void)answer;
    count_answer(send_of(flow));
}

/* This rank has nothing to send, so the origin must stand in for it. */
static void pass_cts_on(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct flow *flow = argument;
    struct send *send = send_of(flow);
    const struct envelope *envelope = &send->transfer.envelope;
    struct late_cts cts = { envelope->serial,
                            { answer->order, flow->item.peer, flow->item.priority },
                            flow->seat,
                            flow->edge };

    if (kind == RECORD_CTS) {
        send->late_count++;
        control_post(outbound_of(send->sender)->control, envelope->origin,
                     &(struct record){ .kind = RECORD_LATE_CTS, .late_cts = cts }, NULL);
    }
    flow_handle(flow, FLOW_DECLINED);
    count_answer(send);
}

static struct answer_key key_of(const struct flow *flow, uint64_t edge)
{
    return (struct answer_key){ flow->stream.order, flow->item.peer,
                                flow->transfer->envelope.origin, edge };
}

static void await_cts(struct send *send, struct flow *flow)
{
    answer_handler *handler = take_cts;

    if (send->is_declined || envelope_has(&send->transfer.envelope, ENVELOPE_SYNCHRONOUS)) {
        handler = send->is_declined ? pass_cts_on : take_match;
        send->unanswered++;
    } else if (flow->seat > 0 && !send->is_relay) {
        handler = take_seat_answer;
        send->silent_seats++;
    }
    answers_await(&send->sender->answers, key_of(flow, flow->edge), handler, flow);
}

/* Whether a rank in the subtree may decline. */
static bool needs_report(const struct envelope *envelope, const struct stop *root)
{
    if (envelope_has(envelope, ENVELOPE_EAGER) || envelope_has(envelope, ENVELOPE_SYNCHRONOUS))
        return false;
    for (uint64_t i = 0; i <= root->descendants; i++)
        if (!root[i].has_credit)
            return true;
    return false;
}

/* A relay lends the user's buffer only to a child that has shown itself to be running. */
static bool needs_cts(const struct send *send, const struct stop *child)
{
    const struct envelope *envelope = &send->transfer.envelope;

    if (envelope_has(envelope, ENVELOPE_EAGER) || child->seat > 0)
        return false;
    return !child->has_credit || send->is_declined ||
           (send->is_relay && envelope->length > envelope->segment_size);
}

static struct stripe whole_stripe(const struct envelope *envelope)
{
    return stripe_of_all(envelope->segment_size > 0 ? envelope_segment_count(envelope) : 1);
}

/* A child with a seat gets only its header this way. */
static void open_child(struct send *send, struct record header, const struct stop *child)
{
    struct envelope *envelope = &header.header.envelope;
    struct stripe stripe = whole_stripe(envelope);
    bool has_segments = !envelope_has(envelope, ENVELOPE_EAGER) && child->seat == 0;
    bool wants_cts = needs_cts(send, child);

    log_set_subject(child->rank, child->tag);

    struct flow *flow =
        flow_create(&send->transfer, (struct seat){ child->order, child->rank, child->priority },
                    child->tag, has_segments ? &stripe : NULL);

    envelope->flags &= ~(uint32_t)ENVELOPE_WANTS_CTS;
    envelope->flags |= wants_cts ? ENVELOPE_WANTS_CTS : 0;
    header.header.route = child;
    transfer_ref(&send->transfer);
    flow->header.sent = (struct completion){ transfer_unref, &send->transfer };
    outbound_post_header(outbound_of(send->sender), header, &flow->header);
    if (needs_report(envelope, child)) {
        send->unanswered++;
        answers_await(&send->sender->answers, key_of(flow, ANSWER_OF_SUBTREE), take_report, send);
    }
    if (wants_cts && (!child->has_credit || send->is_declined)) {
        await_cts(send, flow);
        return;
    }
    if (wants_cts) {
        flow->peer_is_silent = true;
        transfer_ref(&send->transfer);
        answers_await(&send->sender->answers, key_of(flow, EDGE_TREE), take_sign_of_life, flow);
    }
    flow_handle(flow, FLOW_CLEARED);
}

static void open_circle(struct send *send, const struct seat circle[], uint32_t seat)
{
    const struct envelope *envelope = &send->transfer.envelope;
    struct circulant graph = circulant_of(envelope->seats);

    for (uint32_t round = 0; round < graph.rounds; round++) {
        uint32_t next = circulant_next(&graph, seat, round);

        if (next == 0)
            continue;

        struct stripe stripe =
            circulant_stripe(&graph, next, round, envelope_segment_count(envelope));

        if (stripe.count == 0)
            continue;

        struct flow *flow = flow_create(&send->transfer, circle[next - 1], send->tag, &stripe);

        flow->seat = next;
        flow->edge = EDGE_FIRST_ROUND + round;
        await_cts(send, flow);
    }
}

static void open_edges(struct send *send, const struct record *header, const struct stop stops[],
                       uint32_t stop_count, uint32_t seat)
{
    for (uint32_t child = 0; child < stop_count; child += 1 + stops[child].descendants)
        open_child(send, *header, &stops[child]);
    if (header->header.circle != NULL)
        open_circle(send, header->header.circle, seat);
}

static void post_eager(struct sender *sender, struct record header, const struct stop stops[],
                       uint32_t stop_count)
{
    for (uint32_t child = 0; child < stop_count; child += 1 + stops[child].descendants) {
        header.header.route = &stops[child];
        outbound_post_header(outbound_of(sender), header, NULL);
    }
}

static void read_eager(struct sender *sender, const struct engine_message *message, void *bytes)
{
    struct buffer buffer;

    buffer_wrap(&buffer, sender->scheduler->staging.pool, (void *)message->data, message->datatype,
                message->length, (struct completion){ 0 });
    buffer_read(&buffer, (struct range){ 0, message->length }, bytes);
    buffer_unref(&buffer);
}

void send_own(struct sender *sender, struct header header, uint32_t stop_count,
              const struct engine_message *message)
{
    unsigned char payload[WIRE_EAGER_LIMIT];
    struct record record = { .kind = RECORD_HEADER, .header = header, .payload = payload };

    if (envelope_has(&header.envelope, ENVELOPE_EAGER)) {
        read_eager(sender, message, payload);
        if (sender->eager_is_complete) {
            post_eager(sender, record, header.route, stop_count);
            completion_run(message->done);
            return;
        }
    }
    record.header.envelope.serial = sender->next_serial++;

    struct send *send = create(sender, &record.header);

    source_open_own(&send->transfer.source, message, message->done);
    send->is_own_multicast = stop_count > 1 && !message->synchronous;
    sender->own_multicasts += send->is_own_multicast;
    open_edges(send, &record, header.route, stop_count, 0);
    if (!message->synchronous)
        begin_transit(send);
    send->is_kept = !message->synchronous && send->unanswered > 1;
    if (send->is_kept)
        HASH_ADD(hh, sender->kept, transfer.envelope.serial, sizeof(uint64_t), send);
    count_answer(send);
    transfer_unref(&send->transfer);
}

struct send *send_relayed(struct sender *sender, int parent, const struct record *header,
                          bool is_declined)
{
    const struct envelope *envelope = &header->header.envelope;
    const struct stop *self = header->header.route;

    if (envelope_has(envelope, ENVELOPE_EAGER)) {
        post_eager(sender, *header, self + 1, self->descendants);
        return NULL;
    }
    if (self->descendants == 0 && self->seat == 0) {
        if (needs_report(envelope, self))
            report_subtree(sender, parent, envelope->origin, self->order, is_declined);
        return NULL;
    }

    struct send *send = create(sender, &header->header);

    send->is_relay = true;
    send->is_declined = is_declined;
    send->late_count = is_declined;
    send->parent = needs_report(envelope, self) ? parent : NO_PARENT;
    send->order = self->order;
    send->began_at = control_now(outbound_of(sender)->control);
    DL_APPEND(sender->relays, send);
    begin_transit(send);
    open_edges(send, header, self + 1, self->descendants, self->seat);
    count_answer(send);
    if (!is_declined)
        return send;
    transfer_unref(&send->transfer);
    return NULL;
}

void send_attach(struct send *send, struct buffer *buffer)
{
    source_open_relayed(&send->transfer.source, buffer, &send->transfer.envelope);
}

bool send_note_landed(struct send *send, struct range segment)
{
    struct transfer *transfer = &send->transfer;
    struct flow *flow;

    if (!source_note_landed(&transfer->source, segment.offset / transfer->envelope.segment_size))
        return false;
    DL_FOREACH (transfer->flows, flow)
        flow_handle(flow, FLOW_DATA_LANDED);
    return true;
}

void send_note_whole(struct send *send, bool is_users)
{
    if (is_users)
        transfer_give_back(&send->transfer);
    transfer_unref(&send->transfer);
}

/* Fails if the message has no such edge. */
static bool find_stripe(const struct envelope *envelope, const struct late_cts *cts,
                        struct stripe *stripe)
{
    *stripe = whole_stripe(envelope);
    if (cts->edge == EDGE_TREE)
        return true;
    if (cts->seat == 0 || cts->seat >= envelope->seats)
        return false;

    struct circulant graph = circulant_of(envelope->seats);

    if (cts->edge - EDGE_FIRST_ROUND >= graph.rounds)
        return false;
    *stripe = circulant_stripe(&graph, cts->seat, cts->edge - EDGE_FIRST_ROUND, stripe->count);
    return true;
}

bool send_take_late_cts(struct sender *sender, const struct late_cts *cts)
{
    struct send *send;
    struct stripe stripe;

    HASH_FIND(hh, sender->kept, &cts->serial, sizeof(cts->serial), send);
    if (send == NULL || !find_stripe(&send->transfer.envelope, cts, &stripe))
        return false;
    log_set_subject(cts->recipient.rank, send->tag);
    flow_handle(flow_create(&send->transfer, cts->recipient, send->tag, &stripe), FLOW_CLEARED);
    send->late_count--;
    settle_if_answered(send);
    return true;
}

static uint64_t segments_left(const struct flow *flow)
{
    return flow->state == FLOW_DONE ? 0 : flow->stream.stripe.count - flow->stream.sent_segments;
}

static void report_relay(const struct send *send, struct report *report)
{
    const struct envelope *envelope = &send->transfer.envelope;
    struct report_line line = { .kind = REPORT_RELAY,
                                .peer = envelope->origin,
                                .tag = send->tag,
                                .size = envelope->length,
                                .age = control_now(outbound_of(send->sender)->control) -
                                       send->began_at };
    const struct flow *flow, *slowest = send->transfer.flows;
    char remark[64];

    DL_FOREACH (send->transfer.flows, flow)
        if (segments_left(flow) > segments_left(slowest))
            slowest = flow;
    if (slowest != NULL) {
        snprintf(remark, sizeof(remark), "%" PRIu64 " segments left for rank %d",
                 segments_left(slowest), slowest->item.peer);
        line.remark = remark;
    }
    report_add(report, &line);
}

void send_report(const struct sender *sender, struct report *report)
{
    const struct send *send;

    DL_FOREACH (sender->relays, send)
        report_relay(send, report);
}
