#include "engine/flow.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/log.h"
#include "util/memory.h"

/* Beyond the rounds of any schedule. */
static const uint64_t last_rounds = ENGINE_MAX_LENGTH << 1;

/* A flow's place among those that await memory. A heap gives up only its first item, so a flow
 * that is served sooner leaves its ticket behind. */
struct ticket {
    struct queue_item item; /* first, for the heap */
    struct flow *flow;      /* NULL once it has been served */
};

void scheduler_init(struct scheduler *scheduler, struct outbound *outbound, struct pool *pool,
                    uint64_t relay_limit)
{
    *scheduler = (struct scheduler){ .outbound = outbound,
                                     .staging = { .pool = pool, .limit = relay_limit },
                                     .awaiting_memory.precedes = queue_item_precedes };
}

void scheduler_destroy(struct scheduler *scheduler)
{
    while (scheduler->awaiting_memory.count > 0)
        free(heap_pop(&scheduler->awaiting_memory));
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

static enum flow_state await_memory(struct flow *flow)
{
    flow->ticket = allocate(sizeof(*flow->ticket));
    *flow->ticket = (struct ticket){ flow->item, flow };
    heap_push(&flow->transfer->scheduler->awaiting_memory, flow->ticket);
    return FLOW_AWAITS_MEMORY;
}

static void serve(struct flow *flow)
{
    flow->ticket->flow = NULL;
    flow_handle(flow, FLOW_MEMORY_FREED);
}

/* One at a time: the next follows when this one has had its turn. */
static void offer_memory(struct scheduler *scheduler)
{
    const struct ticket *first;

    while ((first = heap_peek(&scheduler->awaiting_memory)) != NULL && first->flow == NULL)
        free(heap_pop(&scheduler->awaiting_memory));
    if (first != NULL && find_room_to_pack(first->flow->transfer))
        serve(first->flow);
}

/* Its other flows need no more room, and the copy may stay until they have run. */
static void pack(struct transfer *transfer)
{
    struct flow *flow;

    source_pack(&transfer->source);
    if (transfer->prev_packed == NULL)
        DL_APPEND2(transfer->scheduler->packed, transfer, prev_packed, next_packed);
    DL_FOREACH (transfer->flows, flow)
        if (flow->state == FLOW_AWAITS_MEMORY)
            serve(flow);
}

void transfer_init(struct transfer *transfer, struct scheduler *scheduler,
                   const struct envelope *envelope, struct completion ended)
{
    *transfer = (struct transfer){ .scheduler = scheduler,
                                   .envelope = *envelope,
                                   .source.staging = &scheduler->staging,
                                   .age_rank = ++scheduler->last_age_rank,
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

    if (--transfer->references == 0)
        completion_run(transfer->ended);
}

void transfer_destroy(struct transfer *transfer)
{
    struct flow *flow, *next;

    if (transfer->prev_packed != NULL)
        DL_DELETE2(transfer->scheduler->packed, transfer, prev_packed, next_packed);
    source_close(&transfer->source);
    DL_FOREACH_SAFE (transfer->flows, flow, next)
        free(flow);
}

bool flow_is_over(const struct flow *flow)
{
    return flow->state == FLOW_DONE || flow->state == FLOW_LEAVES_QUEUE;
}

static uint64_t next_segment(const struct flow *flow)
{
    return stripe_segment(&flow->stream.stripe, flow->stream.sent_segments);
}

/* A copy would bring a device's data to the host, so only a child that lags is worth one. */
static bool is_worth_a_copy(const struct flow *flow)
{
    return !flow->transfer->shuns_copies ||
           window_peer_lags(flow->transfer->scheduler->outbound->window, flow->item.peer);
}

/* Answers that a stalled peer owes keep the transfer, but not its buffer. */
static void give_back(struct transfer *transfer)
{
    struct source *source = &transfer->source;
    uint64_t first = UINT64_MAX;
    const struct flow *flow;
    bool copies = false;

    if (transfer->counts[FLOW_DONE] + transfer->counts[FLOW_LEAVES_QUEUE] == transfer->flow_count) {
        source_close(source);
        return;
    }
    if (!source_holds_receive(source))
        return;
    DL_FOREACH (transfer->flows, flow) {
        if (!flow_is_over(flow) && next_segment(flow) < first)
            first = next_segment(flow);
        copies = copies || (!flow_is_over(flow) && is_worth_a_copy(flow));
    }
    if (copies)
        source_move_to_copy(source, first * transfer->envelope.segment_size);
}

/* A packed copy stays for a CTS that is sure to come, unless others need the room. */
static void release_memory(struct transfer *transfer)
{
    if (transfer->is_whole)
        give_back(transfer);
    end_idleness(transfer);
    if (!transfer->source.is_packed || transfer->is_pinned || transfer->segments > 0 ||
        transfer->counts[FLOW_QUEUED] > 0)
        return;
    if (transfer->counts[FLOW_AWAITS_CTS] > 0)
        DL_APPEND(transfer->scheduler->idle, transfer);
    else
        source_discard_packed(&transfer->source);
}

void transfer_note_whole(struct transfer *transfer)
{
    transfer->is_whole = true;
    release_memory(transfer);
}

void transfer_pin(struct transfer *transfer, bool is_pinned)
{
    transfer->is_pinned = is_pinned;
    transfer->awaits_stalled &= is_pinned;
    release_memory(transfer);
}

static void segment_sent(void *argument)
{
    struct flow *flow = argument;
    struct transfer *transfer = flow->transfer;

    flow->segments--;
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
    flow->item.round = flow->goes_last ? last_rounds : 0;
    if (stream->envelope->segment_size > 0)
        flow->item.round += stripe_round(&stream->stripe, stream->sent_segments);
    queue_push(flow->transfer->scheduler->outbound->queue, &flow->item);
    return FLOW_QUEUED;
}

static enum flow_state give_up(struct flow *flow)
{
    (void)flow;
    return FLOW_DONE;
}

static enum flow_state leave_queue(struct flow *flow)
{
    (void)flow;
    return FLOW_LEAVES_QUEUE;
}

/* A relay's own receive waits for what it lends, so a child that is silent or lags gets a copy.
 * Without room for one, a silent child gets nothing. */
static struct buffer *buffer_for(const struct flow *flow, struct range segment)
{
    struct source *source = &flow->transfer->source;
    struct window *window = flow->transfer->scheduler->outbound->window;

    if (!source_holds_receive(source) ||
        (flow->has_answered && !window_peer_lags(window, flow->item.peer)))
        return buffer_ref(source->buffer);

    struct buffer *copy = is_worth_a_copy(flow) ? source_copy(source, segment) : NULL;

    return copy != NULL || !flow->has_answered ? copy : buffer_ref(source->buffer);
}

static enum flow_state send_segment(struct flow *flow)
{
    struct transfer *transfer = flow->transfer;
    struct scheduler *scheduler = transfer->scheduler;
    struct source *source = &transfer->source;
    struct range segment = outbound_next_segment(scheduler->outbound, &flow->stream);

    if (source_must_pack(source, segment.length)) {
        if (!find_room_to_pack(transfer))
            return await_memory(flow);
        outbound_send(scheduler->outbound); /* what is ready can travel meanwhile */
        log_set_subject(flow->item.peer, flow->tag);
        pack(transfer);
        log_set_subject(flow->item.peer, flow->tag);
    }

    struct buffer *buffer = buffer_for(flow, segment);

    if (buffer == NULL)
        return FLOW_AWAITS_CTS;
    flow->segments++;
    transfer->segments++;
    transfer_ref(transfer);
    outbound_post_segment(scheduler->outbound, &flow->stream, buffer,
                          (struct completion){ segment_sent, flow });
    buffer_unref(buffer);
    return enqueue(flow);
}

static flow_action *const transitions[FLOW_STATES][FLOW_EVENTS] = {
    [FLOW_AWAITS_CTS] = { [FLOW_CLEARED] = enqueue, [FLOW_DROPPED] = give_up },
    [FLOW_AWAITS_DATA] = { [FLOW_DATA_LANDED] = enqueue, [FLOW_DROPPED] = give_up },
    [FLOW_AWAITS_MEMORY] = { [FLOW_MEMORY_FREED] = enqueue },
    [FLOW_QUEUED] = { [FLOW_TURN] = send_segment, [FLOW_DROPPED] = leave_queue },
    [FLOW_LEAVES_QUEUE] = { [FLOW_TURN] = give_up },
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
        .has_answered = true,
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

void scheduler_run(struct scheduler *scheduler)
{
    struct queue *queue = scheduler->outbound->queue;
    struct queue_item *item;

    for (offer_memory(scheduler); (item = queue_pop(queue)) != NULL; offer_memory(scheduler)) {
        int peer = item->peer;

        if (item->turn.function != NULL) {
            completion_run(item->turn);
            continue;
        }
        flow_handle(CONTAINER_OF(item, struct flow, item), FLOW_TURN);
        queue_wake(queue, peer);
    }
    outbound_send(scheduler->outbound);
}

static bool is_kept_by_stalled(const struct transfer *transfer)
{
    struct health *health = transfer->scheduler->outbound->window->health;
    const struct flow *flow;
    bool is_kept = transfer->awaits_stalled;

    DL_FOREACH (transfer->flows, flow)
        if (flow->segments > 0 || flow->state == FLOW_QUEUED)
            is_kept |= health_watch(health, flow->item.peer);
    return is_kept;
}

void scheduler_sweep(struct scheduler *scheduler)
{
    struct transfer *transfer;

    if (scheduler->awaiting_memory.count == 0)
        return;
    DL_FOREACH2 (scheduler->packed, transfer, next_packed)
        if (transfer->source.is_counted && is_kept_by_stalled(transfer))
            source_discount(&transfer->source);
}
