#include "engine/scheduler.h"

#include <stdlib.h>

#include "engine/brake.h"
#include "util/memory.h"

/*
 * What the link has cannot be overtaken, so it gets little at a time. A small window of unconfirmed
 * chunks is always open. Confirmations are late where peers are busy or slow, so beyond that window
 * chunks go at the pace at which they should be leaving, up to a limit for each peer and one in
 * all.
 */
struct window {
    unsigned trips, chunks; /* its size in bytes is the sum of both */
    unsigned most_chunks;   /* MPI's cost of polling grows with its requests */
};

static const struct window open_window = { 8, 2, 32 }, peer_window = { 8, 8, 32 },
                           rank_window = { 32, 32, 128 };

enum {
    LEAD_TRIPS = 8, /* how far the pace may be outrun, since the next poll may be late */
    NOTICE_BYTES = 64,
};

/* A chunk and its notice. Nothing of a message may be left in the link once it has completed. */
struct departure {
    struct flow *flow;
    uint64_t index;
    struct load load;
    double time;
    struct receipt notice;
    int unsent_parts;
};

/* Among equals, older messages go first, and a message's flows keep to the rounds of its schedule.
 */
bool flow_precedes(const void *first, const void *second)
{
    const struct flow *a = first, *b = second;

    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->spread != b->spread)
        return a->spread->serial < b->spread->serial;

    uint64_t a_round = stripe_round(&a->stripe, a->step),
             b_round = stripe_round(&b->stripe, b->step);

    return a_round != b_round ? a_round < b_round : a < b;
}

void scheduler_consider(struct flow *flow)
{
    if (flow->scheduled || flow->gated || flow->step == flow->stripe.count ||
        spread_chunk(flow->spread, stripe_chunk(&flow->stripe, flow->step)) == NULL)
        return;
    flow->scheduled = true;
    heap_push(&flow->peer->pipe->ready_flows, flow);
}

static double chunk_size(const struct pipe *pipe)
{
    return (double)(pipe->chunk_size > PLAN_SMALLEST_CHUNK ? pipe->chunk_size
                                                           : PLAN_SMALLEST_CHUNK);
}

static bool is_below(struct load load, const struct pipe *pipe, struct window window)
{
    return load.chunks < window.most_chunks &&
           (double)load.bytes <
               window.trips * gauge_trip_bytes(&pipe->gauge) + window.chunks * chunk_size(pipe);
}

static bool peer_has_room(const struct peer *peer)
{
    return is_below(peer->load, peer->pipe, peer->engine->peers_listen ? peer_window : open_window);
}

/* Peers that may not be listening could fill a shared window for good. */
static bool pipe_has_room(const struct engine *engine, const struct pipe *pipe)
{
    if (!engine->peers_listen || is_below(pipe->load, pipe, open_window))
        return true;

    double backlog = pipe->drained_at - engine->link->now(engine->link);

    return backlog * gauge_pace(&pipe->gauge) <
               chunk_size(pipe) + LEAD_TRIPS * gauge_trip_bytes(&pipe->gauge) &&
           (pipe->load.chunks < rank_window.chunks || /* they may be larger than the latest */
            is_below(pipe->load, pipe, rank_window));
}

bool scheduler_would_queue(const struct peer *peer, int priority)
{
    const struct flow *first = heap_peek(&peer->pipe->ready_flows);

    if (first == NULL)
        first = heap_peek(&peer->parked_flows);
    return first != NULL && first->priority >= priority;
}

/* One at a time: the next is due when this one has sent a chunk, or another chunk has left. */
static void unpark_flow(struct peer *peer)
{
    if (peer->parked_flows.count > 0 && peer_has_room(peer))
        heap_push(&peer->pipe->ready_flows, heap_pop(&peer->parked_flows));
}

static void add_load(struct load *total, struct load load)
{
    total->bytes += load.bytes;
    total->chunks += load.chunks;
}

static void remove_load(struct load *total, struct load load)
{
    total->bytes -= load.bytes;
    total->chunks -= load.chunks;
}

static void part_sent(void *argument)
{
    struct departure *departure = argument;
    struct peer *peer = departure->flow->peer;
    struct link *link = peer->engine->link;

    if (--departure->unsent_parts > 0)
        return;
    if (peer->engine->peers_listen)
        gauge_note_chunk(&peer->pipe->gauge, departure->time, link->now(link),
                         departure->load.bytes, peer->pipe->load.bytes);
    remove_load(&peer->load, departure->load);
    remove_load(&peer->pipe->load, departure->load);
    unpark_flow(peer);
    spread_chunk_sent(departure->flow, departure->index);
    free(departure);
}

static void hand_over(struct departure *departure, size_t length)
{
    struct flow *flow = departure->flow;
    struct engine *engine = flow->spread->engine;
    const void *bytes = spread_chunk(flow->spread, departure->index);
    struct record notice = { .kind = RECORD_NOTICE,
                             .reference = { .order = flow->key.order,
                                            .chunk = departure->index,
                                            .origin = flow->spread->envelope.origin } };

    if (length <= WIRE_INLINE_LIMIT) {
        notice.reference.payload_length = (uint32_t)length;
        notice.payload = bytes;
        outbox_post(flow->peer, &notice, &departure->notice);
        return;
    }

    /* With the notice ahead of it, the chunk can land in place instead of in MPI's buffers. */
    outbox_post(flow->peer, &notice, &departure->notice);
    outbox_send(engine);
    log_set_subject(flow->peer->rank, flow->tag);
    engine->link->send(engine->link, flow->peer->rank, LANE_CHUNK, bytes, length,
                       engine->peers_listen, departure->notice.sent);
    departure->unsent_parts++;
    departure->load.chunks = 1;
}

/* Confirmations prove what has left, which corrects a pace that is too slow. */
static void load_pipe(struct pipe *pipe, const struct departure *departure)
{
    double pace = gauge_pace(&pipe->gauge), backlog = pipe->drained_at - departure->time;
    double unconfirmed = (double)pipe->load.bytes / pace;

    if (pipe->load.bytes == 0)
        gauge_note_start(&pipe->gauge, departure->time);
    backlog = backlog < 0 ? 0 : backlog < unconfirmed ? backlog : unconfirmed;
    pipe->drained_at = departure->time + backlog + (double)departure->load.bytes / pace;
    pipe->chunk_size = envelope_chunk_length(&departure->flow->spread->envelope, 0);
    add_load(&pipe->load, departure->load);
}

static void send_chunk(struct engine *engine, struct flow *flow)
{
    struct peer *peer = flow->peer;
    struct departure *departure = allocate(sizeof(*departure));
    uint64_t index = stripe_chunk(&flow->stripe, flow->step++);
    size_t length = envelope_chunk_length(&flow->spread->envelope, index);

    *departure = (struct departure){ .flow = flow,
                                     .index = index,
                                     .load.bytes = length + NOTICE_BYTES,
                                     .time = engine->link->now(engine->link),
                                     .notice.sent = { part_sent, departure },
                                     .unsent_parts = 1 };
    hand_over(departure, length);
    load_pipe(peer->pipe, departure);
    add_load(&peer->load, departure->load);

    flow->scheduled = false;
    scheduler_consider(flow);
    unpark_flow(peer);
}

/* Returns whether anything came of it. */
static bool serve(struct engine *engine, struct flow *flow)
{
    struct peer *peer = flow->peer;

    log_set_subject(peer->rank, flow->tag);
    if (flow->step == flow->stripe.count) { /* it was cut while it waited */
        unpark_flow(peer);
        spread_pay(flow->spread);
        return true;
    }
    if (!peer_has_room(peer)) {
        heap_push(&peer->parked_flows, flow);
        return false;
    }
    if (!brake_lets_pass(flow)) {
        unpark_flow(peer);
        return false;
    }
    send_chunk(engine, flow);
    return true;
}

bool scheduler_send(struct engine *engine)
{
    bool sent = false;

    for (int link_class = LINK_CLASSES - 1; link_class >= 0; link_class--) {
        struct pipe *pipe = &engine->pipes[link_class];

        while (pipe->ready_flows.count > 0 && pipe_has_room(engine, pipe))
            sent |= serve(engine, heap_pop(&pipe->ready_flows));
    }
    return sent;
}
