#include "engine/spread.h"

#include <stdlib.h>

#include "engine/scheduler.h"
#include "schedule/circulant.h"
#include "util/memory.h"

/* This rank's part of a route. */
struct part {
    const struct record *header;
    const struct stop *stops; /* whole subtrees */
    uint32_t stop_count;
    uint32_t seat; /* if the header has a circle */
};

static void pay_debt(struct spread *spread)
{
    if (--spread->debts > 0)
        return;
    spread->engine->own_multicasts -= spread->is_own_multicast;
    completion_run(spread->done);
    transit_end(spread->engine, &spread->transit);
    if (spread->store != NULL)
        store_unref(spread->store);
    free(spread);
}

static void count_sent(const struct flow *flow, uint64_t bytes)
{
    struct engine *engine = flow->spread->engine;

    if (flow->peer->rank == engine->link->rank)
        return;
    engine->counters->sent_bytes += bytes;
    tally_sent(engine->tally, flow->peer->rank, bytes);
    if (flow->spread->is_relay)
        engine->counters->relayed_bytes += bytes;
}

static void header_sent(void *argument)
{
    struct flow *flow = argument;

    if (flow->spread->envelope.chunk_size == 0)
        count_sent(flow, flow->spread->envelope.length);
    pay_debt(flow->spread);
}

static struct flow *add_flow(struct spread *spread, struct seat to, struct stripe stripe)
{
    struct flow *flow = &spread->flows[spread->flow_count++];

    *flow = (struct flow){ .spread = spread,
                           .peer = engine_peer(spread->engine, to.rank),
                           .key = { to.rank, to.order },
                           .priority = to.priority,
                           .stripe = stripe };
    spread->debts += stripe.count;
    return flow;
}

/* A child with a seat gets only its header this way. */
static void open_child(struct spread *spread, struct record header, const struct stop *child)
{
    uint64_t chunks = child->seat > 0 ? 0 : envelope_chunk_count(&spread->envelope);
    struct flow *flow = add_flow(
        spread, (struct seat){ child->order, child->rank, child->priority }, stripe_of_all(chunks));

    if (spread->envelope.mode != MODE_EAGER) {
        spread->debts++;
        spread->held++;
        HASH_ADD(hh, spread->engine->held_flows, key, sizeof(flow->key), flow);
    }
    spread->debts++;
    flow->header.sent = (struct completion){ header_sent, flow };
    header.route = child;
    outbox_post(flow->peer, &header, &flow->header);
}

static void open_circle(struct spread *spread, const struct part *part,
                        const struct circulant *graph)
{
    uint64_t chunks = envelope_chunk_count(&spread->envelope);

    for (uint32_t round = 0; round < graph->rounds; round++) {
        uint32_t next = circulant_next(graph, part->seat, round);

        if (next > 0)
            add_flow(spread, part->header->circle[next - 1],
                     circulant_stripe(graph, next, round, chunks));
    }
}

static bool peers_listen(const struct transit *transit, const bool listeners[])
{
    const struct spread *spread = CONTAINER_OF(transit, const struct spread, transit);

    for (uint32_t i = 0; i < spread->flow_count; i++)
        if (!listeners[spread->flows[i].peer->rank])
            return false;
    return true;
}

/* It starts with one debt, for the caller to pay. */
static struct spread *open_spread(struct engine *engine, const struct part *part)
{
    const struct record *header = part->header;
    struct circulant graph = circulant_of(header->circle != NULL ? header->envelope.seats : 1);
    size_t flows = graph.rounds;

    for (uint32_t child = 0; child < part->stop_count; child += 1 + part->stops[child].descendants)
        flows++;

    struct spread *spread = allocate(sizeof(*spread) + flows * sizeof(struct flow));

    *spread = (struct spread){
        .engine = engine, .envelope = header->envelope, .serial = engine->next_serial++, .debts = 1
    };
    for (uint32_t child = 0; child < part->stop_count; child += 1 + part->stops[child].descendants)
        open_child(spread, *header, &part->stops[child]);
    open_circle(spread, part, &graph);
    if (spread->held == 0)
        transit_begin(engine, &spread->transit, peers_listen);
    return spread;
}

void spread_offer(struct spread *spread, bool is_last)
{
    for (uint32_t i = 0; i < spread->flow_count; i++)
        scheduler_consider(&spread->flows[i]);
    if (is_last)
        pay_debt(spread);
}

void spread_from_origin(struct engine *engine, const struct record *header, uint32_t stops,
                        struct completion done)
{
    struct spread *spread = open_spread(engine, &(struct part){ header, header->route, stops, 0 });

    spread->data = header->payload;
    spread->done = done;
    spread->is_own_multicast = stops > 1 && header->envelope.mode == MODE_EAGER;
    engine->own_multicasts += spread->is_own_multicast;
    if (spread->held == 0)
        spread_offer(spread, true);
}

struct spread *spread_from_relay(struct engine *engine, const struct record *header,
                                 struct store *store)
{
    const struct stop *self = header->route;
    struct spread *spread =
        open_spread(engine, &(struct part){ header, self + 1, self->descendants, self->seat });

    spread->is_relay = true;
    if (store == NULL) {
        pay_debt(spread);
        return NULL;
    }
    spread->store = store_ref(store);
    return spread;
}

uint32_t spread_readers(const struct spread *spread, uint64_t index)
{
    uint32_t readers = 0;

    for (uint32_t i = 0; i < spread->flow_count; i++)
        readers += stripe_carries(&spread->flows[i].stripe, index);
    return readers;
}

bool spread_proceed(struct engine *engine, int peer, uint64_t order)
{
    struct message_key key = { peer, order };
    struct flow *flow;

    HASH_FIND(hh, engine->held_flows, &key, sizeof(key), flow);
    if (flow == NULL)
        return false;
    HASH_DEL(engine->held_flows, flow);

    struct spread *spread = flow->spread;

    if (--spread->held == 0) {
        transit_begin(engine, &spread->transit, peers_listen);
        spread_offer(spread, true);
    }
    pay_debt(spread); /* NOLINT(clang-analyzer-unix.Malloc): this answer was still owed */
    return true;
}

const void *spread_chunk(const struct spread *spread, uint64_t index)
{
    if (spread->is_relay)
        return store_chunk(spread->store, index);
    return spread->data + index * spread->envelope.chunk_size;
}

void spread_chunk_sent(struct flow *flow, uint64_t index)
{
    struct spread *spread = flow->spread;

    count_sent(flow, envelope_chunk_length(&spread->envelope, index));
    if (spread->is_relay)
        store_release(spread->store, index);
    pay_debt(spread);
}
