#include "engine/send.h"

#include <stdlib.h>

#include <utlist.h>

#include "schedule/circulant.h"
#include "util/memory.h"

struct send {
    struct transfer transfer;
    struct sender *sender;
    struct transit transit;
    struct feed feed;
    struct interest interest;
    uint64_t tag;
    struct send *prev, *next; /* of a multicast; `prev` is NULL otherwise */
    uint32_t unmatched;       /* receives of a synchronous send */
    uint32_t silent_seats;    /* of its neighbours in a circulant graph, until the stripes start */
};

static struct send *send_of(const struct flow *flow)
{
    return CONTAINER_OF(flow->transfer, struct send, transfer);
}

struct transfer *send_transfer(struct send *send)
{
    return &send->transfer;
}

static struct outbound *outbound_of(const struct sender *sender)
{
    return sender->scheduler->outbound;
}

static bool peers_listen(const struct transit *transit, const bool listeners[])
{
    return branch_peers_listen(&CONTAINER_OF(transit, const struct send, transit)->transfer,
                               listeners);
}

static void begin_transit(struct send *send)
{
    transit_begin(outbound_of(send->sender)->control->transits, &send->transit, peers_listen);
}

static void destroy(void *argument)
{
    struct send *send = argument;

    feed_leave(&send->sender->feeds, &send->feed);
    transfer_destroy(&send->transfer);
    if (send->prev != NULL)
        DL_DELETE(send->sender->multicasts, send);
    transit_end(outbound_of(send->sender)->control->transits, &send->transit);
    free(send);
}

static void clear_answered(struct send *send)
{
    struct flow *flow;

    DL_FOREACH (send->transfer.flows, flow)
        if (flow->has_answered)
            flow_handle(flow, FLOW_CLEARED);
}

/* No payload of a synchronous send leaves until every receive has matched. The stripes of a circle
 * start together too, or the first would fill the window out of turn. */
static void take_answer(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct flow *flow = argument;
    struct send *send = send_of(flow);

    (void)answer;
    flow->has_answered = true;
    hold_end(send->sender->holds, &flow->hold);
    if (kind == RECORD_DECLINE)
        flow_handle(flow, FLOW_DROPPED);
    if (send->unmatched > 0) {
        if (--send->unmatched == 0) {
            begin_transit(send);
            clear_answered(send);
        }
    } else if (flow->stream.edge != EDGE_TREE && send->silent_seats > 0) {
        if (--send->silent_seats == 0)
            clear_answered(send);
    } else {
        flow_handle(flow, FLOW_CLEARED);
    }
    transfer_unref(&send->transfer);
}

static void await_answer(struct flow *flow)
{
    flow->has_answered = false;
    transfer_ref(flow->transfer);
    answers_await(send_of(flow)->sender->answers, branch_key(flow), take_answer, flow);
}

static void open_seat(struct flow *flow)
{
    send_of(flow)->silent_seats++;
    await_answer(flow);
}

/* A leaf puts off its CTS while it has no room. A relay answers at once, for its children's sake.
 * One that is not healthy must answer in any case, or it would take the rail ahead of the others.
 */
static void open_child(struct send *send, const struct record *header, const struct stop *child)
{
    const struct envelope *envelope = &send->transfer.envelope;
    struct health *health = outbound_of(send->sender)->window->health;
    bool goes_last = send->prev != NULL && health_standing(health, child->rank) != STANDING_HEALTHY;
    bool wants_cts = !envelope_has(envelope, ENVELOPE_EAGER) && child->seat == 0 &&
                     (!child->has_credit || goes_last);
    struct flow *flow = branch_to_child(&send->transfer, *header, child, wants_cts);

    flow->goes_last = goes_last;
    if (!wants_cts) {
        flow_handle(flow, FLOW_CLEARED);
        return;
    }
    if (!stop_relays(child))
        hold_begin(send->sender->holds, &flow->hold,
                   send->unmatched > 0 ? HOLD_UNMATCHED : HOLD_DECLINED, child->rank,
                   envelope->serial, send->interest);
    await_answer(flow);
}

/* The route's last stop is a leaf, and gets its segments no sooner than any other. A circle keeps
 * all its links busy. Other bytes might differ from a second packed copy, or be hard to cut. */
static void offer_feed(struct send *send, const struct engine_message *message,
                       const struct stop stops[], uint32_t stop_count)
{
    if (message->identity == NULL || message->datatype != NULL || message->synchronous ||
        message->length <= WIRE_EAGER_LIMIT || send->transfer.envelope.seats > 0)
        return;
    if (message->length > send->sender->scheduler->staging.limit / 2)
        return; /* no holder would have room for it */
    send->feed =
        (struct feed){ .flow = send->transfer.flows->prev, .holder = stops[stop_count - 1] };
    feed_enter(&send->sender->feeds, &send->feed, message->identity);
}

static void open_edges(struct send *send, const struct record *header, uint32_t stop_count,
                       const struct engine_message *message)
{
    const struct stop *stops = header->header.route;

    for (uint32_t child = 0; child < stop_count; child += 1 + stops[child].descendants)
        open_child(send, header, &stops[child]);
    offer_feed(send, message, stops, stop_count);
    if (header->header.circle != NULL)
        branch_to_circle(&send->transfer, header->header.circle, 0, send->tag, open_seat);
}

struct send *send_start(struct sender *sender, const struct record *header, uint32_t stop_count,
                        const struct engine_message *message)
{
    const struct stop *stops = header->header.route;

    if (envelope_has(&header->header.envelope, ENVELOPE_EAGER) && sender->eager_is_complete) {
        branch_eagerly(outbound_of(sender), *header, stops, stop_count);
        completion_run(message->done);
        return NULL;
    }

    struct send *send = allocate(sizeof(*send));

    *send = (struct send){ .sender = sender,
                           .interest = message->interest,
                           .tag = stops->tag,
                           .unmatched = message->synchronous ? stop_count : 0 };
    transfer_init(&send->transfer, sender->scheduler, &header->header.envelope,
                  (struct completion){ destroy, send });
    if (message->age_rank > 0)
        send->transfer.age_rank = message->age_rank;
    source_open_own(&send->transfer.source, message, message->done);
    if (stop_count > 1 && !message->synchronous)
        DL_APPEND(sender->multicasts, send);
    if (stop_is_holder(stops)) /* which is no recipient, so nothing waits for it */
        outbound_post_header(outbound_of(sender), *header, NULL);
    else
        open_edges(send, header, stop_count, message);
    if (!message->synchronous)
        begin_transit(send);
    return send;
}

static bool find_stripe(const struct envelope *envelope, const struct late_cts *cts,
                        struct stripe *stripe)
{
    *stripe = branch_whole_stripe(envelope);
    if (cts->edge == EDGE_TREE)
        return true;
    if (cts->seat == 0 || cts->seat >= envelope->seats)
        return false;

    struct circulant graph = circulant_of(envelope->seats);
    uint32_t round = cts->edge - (uint32_t)EDGE_FIRST_ROUND;

    if (round >= graph.rounds)
        return false;
    *stripe = circulant_stripe(&graph, cts->seat, round, stripe->count);
    return true;
}

bool send_take_late_cts(struct send *send, const struct late_cts *cts)
{
    struct stripe stripe;

    if (!find_stripe(&send->transfer.envelope, cts, &stripe) || cts->first_step >= stripe.count)
        return false;
    log_set_subject(cts->recipient.rank, send->tag);

    struct flow *flow = flow_create(&send->transfer, cts->recipient, send->tag, &stripe);

    flow->stream.edge = cts->edge;
    flow->stream.sent_segments = cts->first_step;
    flow_handle(flow, FLOW_CLEARED);
    return true;
}

/* Leaves are watched too, so that the next tree does not make a relay of one that has stalled. */
static void watch_peers(struct send *send)
{
    struct health *health = outbound_of(send->sender)->window->health;
    const struct flow *flow;

    DL_FOREACH (send->transfer.flows, flow) {
        bool is_seat = flow->stream.edge != EDGE_TREE;
        bool is_due = flow->segments > 0 || !flow->has_answered;

        if (is_due && health_watch(health, flow->item.peer) && is_seat && send->silent_seats > 0) {
            send->silent_seats = 0;
            clear_answered(send);
        }
    }
}

void sender_sweep(struct sender *sender)
{
    struct send *send;

    DL_FOREACH (sender->multicasts, send)
        watch_peers(send);
}
