#include "engine/scheduler.h"

#include <stdlib.h>

#include "engine/spread.h"
#include "util/memory.h"

/*
 * The link gets little at a time: from 2 large chunks to 16 small ones for one peer, and more in
 * all so that a slow peer leaves room. What the link has cannot be overtaken. MPI also interleaves
 * large messages, so that none is whole until nearly all are, and each relay waits for a full
 * window.
 */
enum {
    LIGHTEST_CHUNK = 8 << 10,
    HEAVIEST_CHUNK = 64 << 10,
    PEER_WINDOW = 2 * HEAVIEST_CHUNK,
    RANK_WINDOW = 4 * PEER_WINDOW,
};

/* A chunk and its notice. Nothing of a message may be left in the link once it has completed. */
struct departure {
    struct flow *flow;
    uint64_t index;
    size_t load;
    struct receipt notice;
    int unsent_parts;
};

/* Among equals, older messages go first, and a message's children take turns so that all of their
 * subtrees are busy. */
bool flow_precedes(const void *first, const void *second)
{
    const struct flow *a = first, *b = second;

    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->spread == b->spread && a->next_chunk != b->next_chunk)
        return a->next_chunk < b->next_chunk;
    return a->hop < b->hop; /* a message's hops are consecutive */
}

void scheduler_consider(struct flow *flow)
{
    if (flow->scheduled || flow->next_chunk == flow->spread->available)
        return;
    flow->scheduled = true;
    heap_push(&flow->spread->engine->ready_flows, flow);
}

/* One at a time: the next is due when this one has sent a chunk, or another chunk has left. */
static void unpark_flow(struct peer *peer)
{
    if (peer->load < PEER_WINDOW && peer->parked_flows.count > 0)
        heap_push(&peer->engine->ready_flows, heap_pop(&peer->parked_flows));
}

static void part_sent(void *argument)
{
    struct departure *departure = argument;
    struct peer *peer = departure->flow->peer;

    if (--departure->unsent_parts > 0)
        return;
    peer->load -= departure->load;
    peer->engine->load -= departure->load;
    unpark_flow(peer);
    spread_chunk_sent(departure->flow, departure->index);
    free(departure);
}

static size_t load_of(size_t length)
{
    if (length < LIGHTEST_CHUNK)
        return LIGHTEST_CHUNK;
    return length < HEAVIEST_CHUNK ? length : HEAVIEST_CHUNK;
}

static void send_chunk(struct engine *engine, struct flow *flow)
{
    struct peer *peer = flow->peer;
    struct departure *departure = allocate(sizeof(*departure));
    uint64_t index = flow->next_chunk++;
    size_t length = envelope_chunk_length(&flow->spread->envelope, index);

    *departure = (struct departure){ .flow = flow,
                                     .index = index,
                                     .load = load_of(length),
                                     .notice.sent = { part_sent, departure },
                                     .unsent_parts = 2 };
    peer->load += departure->load;
    engine->load += departure->load;

    /* With the notice ahead of it, the chunk can land in place instead of in MPI's buffers. */
    outbox_post(peer, &(struct record){ .kind = RECORD_NOTICE, .hop = flow->hop },
                &departure->notice);
    outbox_send(engine);
    engine->link->send(engine->link, peer->rank, LANE_CHUNK, spread_chunk(flow->spread, index),
                       length, departure->notice.sent);

    flow->scheduled = false;
    scheduler_consider(flow);
    unpark_flow(peer);
}

bool scheduler_send(struct engine *engine)
{
    bool sent = false;

    /* Peers that may not be listening could fill a shared window for good. */
    while (engine->ready_flows.count > 0 && (engine->load < RANK_WINDOW || !engine->peers_listen)) {
        struct flow *flow = heap_pop(&engine->ready_flows);

        if (flow->peer->load >= PEER_WINDOW) {
            heap_push(&flow->peer->parked_flows, flow);
            continue;
        }
        send_chunk(engine, flow);
        sent = true;
    }
    return sent;
}
