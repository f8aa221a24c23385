#include "engine/scheduler.h"

#include <stdlib.h>

#include "engine/spread.h"
#include "util/memory.h"

/*
 * What the link has cannot be overtaken, so it gets only what keeps it busy until the peer
 * confirms: for one peer, a window of a few round trips and chunks. The rank may have more in all,
 * so that a slow peer leaves room for the others.
 */
enum {
    WINDOW_TRIPS = 2,
    WINDOW_CHUNKS = 3,
    MOST_CHUNKS = 32, /* MPI's cost of polling grows with its requests */
    RANK_WINDOWS = 2,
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
    if (flow->scheduled || flow->step == flow->stripe.count ||
        spread_chunk(flow->spread, stripe_chunk(&flow->stripe, flow->step)) == NULL)
        return;
    flow->scheduled = true;
    heap_push(&flow->peer->pipe->ready_flows, flow);
}

static bool is_below(struct load load, const struct pipe *pipe, double windows)
{
    size_t chunk = pipe->chunk_size > PLAN_SMALLEST_CHUNK ? pipe->chunk_size : PLAN_SMALLEST_CHUNK;
    double window = WINDOW_TRIPS * gauge_trip_bytes(&pipe->gauge) + WINDOW_CHUNKS * (double)chunk;

    return load.chunks < windows * MOST_CHUNKS && (double)load.bytes < windows * window;
}

static bool peer_has_room(const struct peer *peer)
{
    return is_below(peer->load, peer->pipe, 1);
}

/* Peers that may not be listening could fill a shared window for good. */
static bool pipe_has_room(const struct engine *engine, const struct pipe *pipe)
{
    return !engine->peers_listen || is_below(pipe->load, pipe, RANK_WINDOWS);
}

bool scheduler_would_queue(const struct peer *peer, int priority)
{
    return !is_below(peer->pipe->load, peer->pipe, 1) && peer->pipe->priority >= priority;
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

    if (envelope_rides_in_notice(&flow->spread->envelope)) {
        notice.reference.payload_length = (uint32_t)length;
        notice.payload = bytes;
        outbox_post(flow->peer, &notice, &departure->notice);
        return;
    }

    /* With the notice ahead of it, the chunk can land in place instead of in MPI's buffers. */
    outbox_post(flow->peer, &notice, &departure->notice);
    outbox_send(engine);
    engine->link->send(engine->link, flow->peer->rank, LANE_CHUNK, bytes, length,
                       engine->peers_listen, departure->notice.sent);
    departure->unsent_parts++;
    departure->load.chunks = 1;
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
    if (peer->pipe->load.bytes == 0)
        gauge_note_start(&peer->pipe->gauge, departure->time);
    peer->pipe->priority = flow->priority;
    peer->pipe->chunk_size = envelope_chunk_length(&flow->spread->envelope, 0);
    add_load(&peer->load, departure->load);
    add_load(&peer->pipe->load, departure->load);

    flow->scheduled = false;
    scheduler_consider(flow);
    unpark_flow(peer);
}

bool scheduler_send(struct engine *engine)
{
    bool sent = false;

    for (int link_class = LINK_CLASSES - 1; link_class >= 0; link_class--) {
        struct pipe *pipe = &engine->pipes[link_class];

        while (pipe->ready_flows.count > 0 && pipe_has_room(engine, pipe)) {
            struct flow *flow = heap_pop(&pipe->ready_flows);

            if (!peer_has_room(flow->peer)) {
                heap_push(&flow->peer->parked_flows, flow);
                continue;
            }
            send_chunk(engine, flow);
            sent = true;
        }
    }
    return sent;
}
