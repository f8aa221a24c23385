#include "engine/relay.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/memory.h"

struct relay {
    struct transfer transfer;
    struct relayer *relayer;
    struct transit transit;
    uint64_t tag;
    double began_at;
    bool is_graft;
    struct relay *prev, *next;
};

static struct outbound *outbound_of(const struct relayer *relayer)
{
    return relayer->scheduler->outbound;
}

static struct relayer *relayer_of(const struct flow *flow)
{
    return CONTAINER_OF(flow->transfer, struct relay, transfer)->relayer;
}

static bool peers_listen(const struct transit *transit, const bool listeners[])
{
    return branch_peers_listen(&CONTAINER_OF(transit, const struct relay, transit)->transfer,
                               listeners);
}

static void destroy(void *argument)
{
    struct relay *relay = argument;
    struct relayer *relayer = relay->relayer;
    struct flow *flow;

    DL_FOREACH (relay->transfer.flows, flow)
        if (flow->hh.tbl != NULL)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the table */
            HASH_DEL(relayer->flows, flow);
    transfer_destroy(&relay->transfer);
    DL_DELETE(relayer->relays, relay);
    transit_end(outbound_of(relayer)->control->transits, &relay->transit);
    free(relay);
}

static void tell_of_cut(struct flow *flow)
{
    outbound_cut(outbound_of(relayer_of(flow)), &flow->stream);
}

/* A seat that has not answered may lack the header, and could make nothing of a cut yet. */
static void give_up(struct flow *flow)
{
    if (flow_is_over(flow))
        return;
    if (flow->stream.edge == EDGE_TREE || flow->has_answered)
        tell_of_cut(flow);
    flow_handle(flow, FLOW_DROPPED);
}

/* The peer knows that it gets no more, unless a run is under way. */
static void drop_unwanted(struct flow *flow)
{
    if (!flow_is_over(flow) && stream_is_in_run(&flow->stream))
        tell_of_cut(flow);
    flow_handle(flow, FLOW_DROPPED);
}

static void take_answer(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct flow *flow = argument;

    (void)answer;
    flow->has_answered = true;
    if (kind == RECORD_DECLINE)
        drop_unwanted(flow);
    else if (flow->stream.edge != EDGE_TREE && flow_is_over(flow))
        tell_of_cut(flow);
    else
        flow_handle(flow, FLOW_CLEARED);
    transfer_unref(flow->transfer);
}

static void enlist(struct flow *flow)
{
    flow->key = branch_key(flow);
    HASH_ADD(hh, relayer_of(flow)->flows, key, sizeof(flow->key), flow);
}

static void await_answer(struct flow *flow)
{
    flow->has_answered = false;
    transfer_ref(flow->transfer);
    answers_await(relayer_of(flow)->answers, flow->key, take_answer, flow);
}

static void open_seat(struct flow *flow)
{
    enlist(flow);
    await_answer(flow);
}

/* The user's buffer is lent only to a child that has shown itself to be running, so even one with
 * credit is asked to answer. Its flow does not wait for that. */
static void open_child(struct relay *relay, const struct record *header, const struct stop *child)
{
    const struct envelope *envelope = &relay->transfer.envelope;
    bool may_lend = envelope->length > envelope->segment_size || relay->transfer.shuns_copies;
    bool wants_cts = child->seat == 0 && (!child->has_credit || may_lend);
    struct flow *flow = branch_to_child(&relay->transfer, *header, child, wants_cts);

    if (child->seat == 0)
        enlist(flow);
    if (wants_cts)
        await_answer(flow);
    if (child->has_credit || child->seat > 0)
        flow_handle(flow, FLOW_CLEARED);
}

struct relay *relay_open(struct relayer *relayer, const struct record *header, bool is_declined,
                         bool is_on_device)
{
    const struct stop *self = header->header.route;
    struct control *control = outbound_of(relayer)->control;

    if (!stop_relays(self))
        return NULL;
    if (envelope_has(&header->header.envelope, ENVELOPE_EAGER)) {
        branch_eagerly(outbound_of(relayer), *header, self + 1, self->descendants);
        return NULL;
    }

    struct relay *relay = allocate(sizeof(*relay));

    *relay =
        (struct relay){ .relayer = relayer, .tag = self->tag, .began_at = control_now(control) };
    transfer_init(&relay->transfer, relayer->scheduler, &header->header.envelope,
                  (struct completion){ destroy, relay });
    relay->is_graft = stop_is_holder(self);
    relay->transfer.shuns_copies = is_on_device;
    DL_APPEND(relayer->relays, relay);
    transit_begin(control->transits, &relay->transit, peers_listen);
    for (uint32_t child = 1; child <= self->descendants; child += 1 + self[child].descendants)
        open_child(relay, header, &self[child]);
    if (stop_is_seated(&header->header.envelope, self))
        branch_to_circle(&relay->transfer, header->header.circle, self->seat, self->tag, open_seat);
    if (!is_declined)
        return relay;
    relay_abandon(relay);
    return NULL;
}

void relay_abandon(struct relay *relay)
{
    relay_give_up(relay);
    transfer_unref(&relay->transfer);
}

void relay_attach(struct relay *relay, struct buffer *buffer)
{
    source_open_relayed(&relay->transfer.source, buffer, &relay->transfer.envelope);
}

bool relay_note_landed(struct relay *relay, struct range segment)
{
    struct transfer *transfer = &relay->transfer;
    struct flow *flow;

    if (!source_note_landed(&transfer->source, segment.offset / transfer->envelope.segment_size))
        return false;
    DL_FOREACH (transfer->flows, flow)
        flow_handle(flow, FLOW_DATA_LANDED);
    return true;
}

void relay_note_whole(struct relay *relay)
{
    transfer_note_whole(&relay->transfer);
    transfer_unref(&relay->transfer);
}

void relay_give_up(struct relay *relay)
{
    struct flow *flow;

    DL_FOREACH (relay->transfer.flows, flow)
        give_up(flow);
}

/* It may come before the header, or after the last segment has left. */
void relayer_take_stop(struct relayer *relayer, int peer, const struct answer *stop)
{
    struct answer_key key = { stop->order, peer, stop->origin, stop->edge };
    struct flow *flow;

    HASH_FIND(hh, relayer->flows, &key, sizeof(key), flow);
    if (flow != NULL)
        drop_unwanted(flow);
    else
        answers_turn_to_decline(relayer->answers, key);
}

/* The origin had the time to serve a holder's children itself, so they need not queue here. */
static bool keeps_waiting(struct flow *flow)
{
    uint64_t mark = flow->state == FLOW_QUEUED ? 1 + flow->stream.sent_segments : 0;
    bool has_stood_still = mark > 0 && mark == flow->queued_mark;

    flow->queued_mark = mark;
    return has_stood_still && CONTAINER_OF(flow->transfer, struct relay, transfer)->is_graft;
}

/* The origin hears of a stalled peer from the parent that awaits its report. */
static void check_peer(struct flow *flow)
{
    const struct envelope *envelope = &flow->transfer->envelope;
    struct outbound *outbound = outbound_of(relayer_of(flow));
    struct health *health = outbound->window->health;
    struct suspect suspect = { envelope->serial, flow->item.peer, STANDING_SLOW };
    bool is_slow = health_has_lagged(health, suspect.rank);

    if (is_slow && (!flow_is_over(flow) || flow->stream.sent_segments > 0) && !flow->is_suspected) {
        flow->is_suspected = true;
        control_post(outbound->control, envelope->origin,
                     &(struct record){ RECORD_SUSPECT, .suspect = suspect }, NULL);
    }
    if (!flow_is_over(flow) &&
        (is_slow || health_watch(health, suspect.rank) || keeps_waiting(flow)))
        give_up(flow);
}

void relayer_sweep(struct relayer *relayer)
{
    struct relay *relay, *next;
    struct flow *flow;

    DL_FOREACH_SAFE (relayer->relays, relay, next) {
        transfer_ref(&relay->transfer);
        DL_FOREACH (relay->transfer.flows, flow)
            check_peer(flow);
        transfer_unref(&relay->transfer);
    }
}

static uint64_t segments_left(const struct flow *flow)
{
    return flow_is_over(flow) ? 0 : flow->stream.stripe.count - flow->stream.sent_segments;
}

static void report_relay(const struct relay *relay, double now, struct report *report)
{
    const struct envelope *envelope = &relay->transfer.envelope;
    struct report_line line = { .kind = REPORT_RELAY,
                                .peer = envelope->origin,
                                .tag = relay->tag,
                                .size = envelope->length,
                                .age = now - relay->began_at };
    const struct flow *flow, *slowest = relay->transfer.flows;
    char remark[64];

    DL_FOREACH (relay->transfer.flows, flow)
        if (segments_left(flow) > segments_left(slowest))
            slowest = flow;
    if (slowest != NULL) {
        snprintf(remark, sizeof(remark), "%" PRIu64 " segments left for rank %d",
                 segments_left(slowest), slowest->item.peer);
        line.remark = remark;
    }
    report_add(report, &line);
}

void relayer_report(const struct relayer *relayer, struct report *report)
{
    const struct relay *relay;

    DL_FOREACH (relayer->relays, relay)
        report_relay(relay, control_now(outbound_of(relayer)->control), report);
}
