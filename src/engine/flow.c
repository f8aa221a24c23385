#include "engine/flow.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/log.h"
#include "util/memory.h"

void scheduler_init(struct scheduler *scheduler, struct outbound *outbound, struct pool *pool,
                    uint64_t relay_limit)
{
    *scheduler = (struct scheduler){ .outbound = outbound,
                                     .staging = { .pool = pool, .limit = relay_limit },
                                     .awaiting_memory.precedes = queue_item_precedes };
}

void scheduler_destroy(struct scheduler *scheduler)
{
    heap_destroy(&scheduler->awaiting_memory);
}

static void end_idleness(struct transfer *transfer)
{
    if (transfer->prev == NULL)
        return;
    DL_DELETE(transfer->scheduler->idle, transfer);
    transfer->prev = NULL;
}

static bool find_room_to_pack(struct transfer *transfer)
{
    while (!source_may_pack(&transfer->source)) {
        struct transfer *idle = transfer->scheduler->idle;

        if (idle == NULL)
            return false;
        end_idleness(idle);
        source_discard_packed(&idle->source);
    }
    return true;
}

/* One at a time: the next follows when this one has had its turn. */
static void offer_memory(struct scheduler *scheduler)
{
    const struct flow *first = heap_peek(&scheduler->awaiting_memory);

    if (first != NULL && find_room_to_pack(first->transfer))
        flow_handle(heap_pop(&scheduler->awaiting_memory), FLOW_MEMORY_FREED);
}

void transfer_init(struct transfer *transfer, struct scheduler *scheduler,
                   const struct envelope *envelope, struct completion ended)
{
    *transfer = (struct transfer){ .scheduler = scheduler,
                                   .envelope = *envelope,
                                   .source.staging = &scheduler->staging,
                                   .age_rank = scheduler->next_age_rank++,
                                   .references = 1,
                                   .ended = ended };
}

void transfer_ref(struct transfer *transfer)
{
    transfer->references++;
}

void transfer_unref(void *argument)
{
    struct transfer *transfer = argument;
    struct flow *flow, *next;

    if (--transfer->references > 0)
        return;
    source_close(&transfer->source);
    DL_FOREACH_SAFE (transfer->flows, flow, next)
        free(flow);
    completion_run(transfer->ended);
}

static uint64_t next_segment(const struct flow *flow)
{
    return stripe_segment(&flow->stream.stripe, flow->stream.sent_segments);
}

static void try_giving_back(struct transfer *transfer)
{
    uint64_t first = UINT64_MAX;
    const struct flow *flow;

    DL_FOREACH (transfer->flows, flow)
        if (flow->state != FLOW_DONE && next_segment(flow) < first)
            first = next_segment(flow);
    if (first == UINT64_MAX)
        source_close(&transfer->source);
    else if (!source_move_to_copy(&transfer->source, first * transfer->envelope.segment_size))
        return;
    transfer->holds_user_buffer = false;
}

void transfer_give_back(struct transfer *transfer)
{
    transfer->holds_user_buffer = true;
    try_giving_back(transfer);
}

/* A packed copy stays for a CTS that is sure to come, unless others need the room. */
static void release_memory(struct transfer *transfer)
{
    if (transfer->holds_user_buffer)
        try_giving_back(transfer);
    end_idleness(transfer);
    if (!transfer->source.is_packed || transfer->segments > 0 || transfer->counts[FLOW_QUEUED] > 0)
        return;
    if (transfer->counts[FLOW_AWAITS_CTS] > 0)
        DL_APPEND(transfer->scheduler->idle, transfer);
    else
        source_discard_packed(&transfer->source);
}

static void segment_sent(void *argument)
{
    struct transfer *transfer = argument;

    transfer->segments--;
    release_memory(transfer);
    transfer_unref(transfer);
}

/* Actions return the next state. */
typedef enum flow_state flow_action(struct flow *flow);

static enum flow_state enqueue(struct flow *flow)
{
    const struct stream *stream = &flow->stream;

    if (stream_is_finished(stream))
        return FLOW_DONE;
    if (!source_has_segment(&flow->transfer->source, next_segment(flow)))
        return FLOW_AWAITS_DATA;

    /* Direct sends finish one after another, so that the most urgent is not slowed by the rest. */
    if (stream->envelope->segment_size > 0)
        flow->item.round = stripe_round(&stream->stripe, stream->sent_segments);
    queue_push(flow->transfer->scheduler->outbound->queue, &flow->item);
    return FLOW_QUEUED;
}

static enum flow_state give_up(struct flow *flow)
{
    (void)flow;
    return FLOW_DONE;
}

/* A relay's own receive waits for what it lends, so a child that is silent or lags gets a copy.
 * Without room for one, a silent child gets nothing. */
static struct buffer *buffer_for(const struct flow *flow, struct range segment)
{
    struct source *source = &flow->transfer->source;
    struct window *window = flow->transfer->scheduler->outbound->window;

    if (!source_holds_receive(source) ||
        (!flow->peer_is_silent && !window_peer_lags(window, flow->item.peer)))
        return buffer_ref(source->buffer);

    struct buffer *copy = source_copy(source, segment);

    return copy != NULL || flow->peer_is_silent ? copy : buffer_ref(source->buffer);
}

static enum flow_state send_segment(struct flow *flow)
{
    struct transfer *transfer = flow->transfer;
    struct scheduler *scheduler = transfer->scheduler;
    struct source *source = &transfer->source;
    struct range segment = outbound_next_segment(scheduler->outbound, &flow->stream);

    if (source_must_pack(source, segment.length)) {
        if (!find_room_to_pack(transfer)) {
            heap_push(&scheduler->awaiting_memory, flow);
            return FLOW_AWAITS_MEMORY;
        }
        outbound_send(scheduler->outbound); /* what is ready can travel meanwhile */
        log_set_subject(flow->item.peer, flow->tag);
        source_pack(source);
    }

    struct buffer *buffer = buffer_for(flow, segment);

    if (buffer == NULL)
        return FLOW_AWAITS_CTS;
    transfer->segments++;
    transfer_ref(transfer);
    outbound_post_segment(scheduler->outbound, &flow->stream, buffer,
                          (struct completion){ segment_sent, transfer });
    buffer_unref(buffer);
    return enqueue(flow);
}

static flow_action *const transitions[FLOW_STATES][FLOW_EVENTS] = {
    [FLOW_AWAITS_CTS] = { [FLOW_CLEARED] = enqueue, [FLOW_DECLINED] = give_up },
    [FLOW_AWAITS_DATA] = { [FLOW_DATA_LANDED] = enqueue },
    [FLOW_AWAITS_MEMORY] = { [FLOW_MEMORY_FREED] = enqueue },
    [FLOW_QUEUED] = { [FLOW_TURN] = send_segment },
};

void flow_handle(struct flow *flow, enum flow_event event)
{
    struct transfer *transfer = flow->transfer;
    flow_action *action = transitions[flow->state][event];

    if (action == NULL)
        return;
    log_set_subject(flow->item.peer, flow->tag);
    transfer->counts[flow->state]--;
    flow->state = action(flow);
    transfer->counts[flow->state]++;
    release_memory(transfer);
    if (flow->state == FLOW_DONE)
        transfer_unref(transfer);
}

struct flow *flow_create(struct transfer *transfer, struct seat to, uint64_t tag,
                         const struct stripe *stripe)
{
    struct flow *flow = allocate(sizeof(*flow));

    *flow = (struct flow){
        .item = { to.rank, to.priority, transfer->age_rank, .position = transfer->flow_count++ },
        .transfer = transfer,
        .state = FLOW_AWAITS_CTS,
        .stream = { .envelope = &transfer->envelope, .peer = to.rank, .order = to.order },
        .tag = tag,
    };
    if (stripe != NULL)
        flow->stream.stripe = *stripe;
    else
        flow->stream.sent_bytes = transfer->envelope.length;
    transfer->counts[FLOW_AWAITS_CTS]++;
    transfer_ref(transfer);
    DL_APPEND(transfer->flows, flow);
    return flow;
}

bool scheduler_run(struct scheduler *scheduler)
{
    struct queue *queue = scheduler->outbound->queue;
    struct queue_item *item;
    bool served = false;

    for (offer_memory(scheduler); (item = queue_pop(queue)) != NULL; offer_memory(scheduler)) {
        int peer = item->peer;

        flow_handle(CONTAINER_OF(item, struct flow, item), FLOW_TURN);
        queue_wake(queue, peer);
        served = true;
    }
    return outbound_send(scheduler->outbound) || served;
}
