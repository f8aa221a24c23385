#include "engine/spread.h"

#include <stdlib.h>

#include <utlist.h>

#include "engine/answer.h"
#include "engine/brake.h"
#include "engine/scheduler.h"
#include "schedule/circulant.h"
#include "util/memory.h"

/* This rank's part of a route. */
struct part {
    const struct record *header;
    const struct stop *stops; /* whole subtrees */
    uint32_t stop_count;
    uint32_t seat; /* if the header has a circle */
    bool is_relay;
};

void spread_pay(struct spread *spread)
{
    if (--spread->debts > 0)
        return;
    spread->engine->own_multicasts -= spread->is_own_multicast;
    completion_run(spread->done);
    transit_end(spread->engine, &spread->transit);
    if (spread->is_relay)
        DL_DELETE(spread->engine->relays, spread);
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
    struct spread *spread = flow->spread;

    if (spread->envelope.chunk_size == 0) {
        count_sent(flow, spread->envelope.length);
        if (spread->is_relay)
            backlog_remove(spread->engine, spread->envelope.length);
    }
    spread_pay(spread);
}

static struct flow *add_flow(struct spread *spread, enum flow_kind kind, struct seat to,
                             struct stripe stripe)
{
    struct flow *flow = &spread->flows[spread->flow_count++];

    *flow = (struct flow){ .spread = spread,
                           .peer = engine_peer(spread->engine, to.rank),
                           .key = { to.rank, spread->envelope.origin, to.order },
                           .tag = spread->tag,
                           .priority = to.priority,
                           .kind = kind,
                           .stripe = stripe };
    spread->debts += stripe.count;
    return flow;
}

/* A child with a seat gets only its header this way. */
static void open_child(struct spread *spread, struct record header, const struct stop *child)
{
    uint64_t chunks = child->seat > 0 ? 0 : envelope_chunk_count(&spread->envelope);
    bool is_leaf = child->seat == 0 && child->descendants == 0;
    struct flow *flow = add_flow(spread, is_leaf ? FLOW_TO_LEAF : FLOW_TO_SUBTREE,
                                 (struct seat){ child->order, child->rank, child->priority },
                                 stripe_of_all(chunks));

    flow->tag = child->tag;
    log_set_subject(child->rank, child->tag);
    answer_expect(flow);
    if (spread->is_relay && spread->envelope.chunk_size == 0)
        backlog_add(spread->engine, spread->envelope.origin, spread->envelope.length);
    spread->debts++;
    flow->header.sent = (struct completion){ header_sent, flow };
    header.envelope = spread->envelope;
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
            add_flow(spread, FLOW_IN_CIRCLE, part->header->circle[next - 1],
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

    *spread = (struct spread){ .engine = engine,
                               .envelope = header->envelope,
                               .serial = engine->next_serial++,
                               .is_relay = part->is_relay,
                               .tag = part->is_relay || flows > 0 ? header->route->tag : 0,
                               .debts = 1 };
    if (!part->is_relay)
        spread->envelope.serial = spread->serial;
    for (uint32_t child = 0; child < part->stop_count; child += 1 + part->stops[child].descendants)
        open_child(spread, *header, &part->stops[child]);
    if (header->circle != NULL)
        open_circle(spread, part, &graph);
    return spread;
}

void spread_offer(struct spread *spread, bool is_last)
{
    for (uint32_t i = 0; i < spread->flow_count; i++)
        scheduler_consider(&spread->flows[i]);
    if (is_last)
        spread_pay(spread);
}

void spread_begin(struct spread *spread)
{
    transit_begin(spread->engine, &spread->transit, peers_listen);
    spread_offer(spread, true);
}

void spread_from_origin(struct engine *engine, const struct record *header, uint32_t stops,
                        struct completion done)
{
    struct spread *spread = open_spread(
        engine, &(struct part){ .header = header, .stops = header->route, .stop_count = stops });

    spread->data = header->payload;
    spread->done = done;
    spread->is_own_multicast = stops > 1 && header->envelope.mode == MODE_EAGER;
    engine->own_multicasts += spread->is_own_multicast;
    answer_keep(spread);
    if (spread->envelope.mode == MODE_EAGER || spread->unanswered == 0)
        spread_begin(spread);
}

struct spread *spread_from_relay(struct engine *engine, const struct record *header,
                                 struct store *store)
{
    const struct stop *self = header->route;
    struct spread *spread = open_spread(
        engine, &(struct part){ header, self + 1, self->descendants, self->seat, true });

    spread->order = self->order;
    spread->began_at = engine->link->now(engine->link);
    DL_APPEND(engine->relays, spread);
    transit_begin(engine, &spread->transit, peers_listen);
    if (store == NULL) {
        spread_pay(spread);
        return NULL;
    }
    spread->store = store_ref(store);
    return spread;
}

static void pay_first(void *first)
{
    spread_pay(first);
}

void spread_again(struct spread *spread, struct seat recipient)
{
    struct spread *again = allocate(sizeof(*again) + sizeof(struct flow));

    *again = (struct spread){ .engine = spread->engine,
                              .envelope = spread->envelope,
                              .serial = spread->serial,
                              .data = spread->data,
                              .done = { pay_first, spread },
                              .tag = spread->tag,
                              .debts = 1 };
    spread->debts++;
    add_flow(again, FLOW_TO_LEAF, recipient,
             stripe_of_all(envelope_chunk_count(&spread->envelope)));
    spread_begin(again);
}

void spread_cut(struct flow *flow)
{
    if (flow->step == flow->stripe.count)
        return;
    flow->spread->debts -= flow->stripe.count - flow->step;
    flow->spread->debts += flow->scheduled; /* until the scheduler comes across it */
    flow->stripe.count = flow->step;
    outbox_post(
        flow->peer,
        &(struct record){ .kind = RECORD_CUT,
                          .reference = { .order = flow->key.order, .origin = flow->key.origin } },
        NULL);
}

uint32_t spread_readers(const struct spread *spread, uint64_t index)
{
    uint32_t readers = 0;

    for (uint32_t i = 0; i < spread->flow_count; i++)
        readers += stripe_carries(&spread->flows[i].stripe, index);
    return readers;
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
    size_t length = envelope_chunk_length(&spread->envelope, index);

    count_sent(flow, length);
    if (spread->is_relay && store_release_forward(spread->store, index))
        backlog_remove(spread->engine, length);
    spread_pay(spread);
}
