#include "engine/spread.h"

#include <stdlib.h>

#include "engine/scheduler.h"
#include "util/memory.h"

static void pay_debt(struct spread *spread)
{
    if (--spread->debts > 0)
        return;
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
    if (flow->spread->store != NULL)
        engine->counters->relayed_bytes += bytes;
}

static void header_sent(void *argument)
{
    struct flow *flow = argument;

    if (flow->spread->envelope.chunk_size == 0)
        count_sent(flow, flow->spread->envelope.length);
    pay_debt(flow->spread);
}

static void open_flow(struct spread *spread, const struct stop *child, const void *payload)
{
    struct engine *engine = spread->engine;
    struct flow *flow = &spread->flows[spread->flow_count++];

    *flow = (struct flow){ .spread = spread,
                           .peer = engine_peer(engine, child->rank),
                           .hop = engine->next_hop++,
                           .priority = child->priority,
                           .header.sent = { header_sent, flow } };
    spread->debts += 1 + envelope_chunk_count(&spread->envelope);
    if (spread->envelope.mode != MODE_EAGER) {
        spread->debts++;
        spread->held++;
        HASH_ADD(hh, engine->held_flows, hop, sizeof(flow->hop), flow);
    }
    outbox_post(flow->peer,
                &(struct record){ .kind = RECORD_HEADER,
                                  .hop = flow->hop,
                                  .envelope = spread->envelope,
                                  .route = child,
                                  .payload = payload },
                &flow->header);
}

static bool children_listen(const struct transit *transit, const bool listeners[])
{
    const struct spread *spread = CONTAINER_OF(transit, const struct spread, transit);

    for (uint32_t i = 0; i < spread->flow_count; i++)
        if (!listeners[spread->flows[i].peer->rank])
            return false;
    return true;
}

static struct spread *open_spread(struct engine *engine, const struct envelope *envelope,
                                  const struct stop *route, uint32_t stops, const void *payload)
{
    size_t children = 0;

    for (uint32_t child = 0; child < stops; child += 1 + route[child].descendants)
        children++;

    struct spread *spread = allocate(sizeof(*spread) + children * sizeof(struct flow));

    *spread = (struct spread){ .engine = engine, .envelope = *envelope };
    for (uint32_t child = 0; child < stops; child += 1 + route[child].descendants)
        open_flow(spread, &route[child], payload);
    if (spread->held == 0)
        transit_begin(engine, &spread->transit, children_listen);
    return spread;
}

void spread_from_origin(struct engine *engine, const struct envelope *envelope,
                        const struct stop *route, uint32_t stops, const void *data,
                        struct completion done)
{
    if (stops == 0) {
        completion_run(done);
        return;
    }

    struct spread *spread = open_spread(engine, envelope, route, stops, data);

    spread->data = data;
    spread->done = done;
    if (spread->held == 0)
        spread_offer(spread, envelope_chunk_count(envelope));
}

struct spread *spread_from_relay(struct engine *engine, const struct record *header,
                                 struct store *store)
{
    struct spread *spread = open_spread(engine, &header->envelope, header->route + 1,
                                        header->route->descendants, header->payload);

    spread->store = store_ref(store);
    return spread;
}

void spread_offer(struct spread *spread, uint64_t chunks)
{
    spread->available = chunks;
    for (uint32_t i = 0; i < spread->flow_count; i++)
        scheduler_consider(&spread->flows[i]);
}

bool spread_proceed(struct engine *engine, int peer, uint64_t hop)
{
    struct flow *flow;

    HASH_FIND(hh, engine->held_flows, &hop, sizeof(hop), flow);
    if (flow == NULL || flow->peer->rank != peer)
        return false;
    HASH_DEL(engine->held_flows, flow);

    struct spread *spread = flow->spread;

    if (--spread->held == 0) {
        transit_begin(engine, &spread->transit, children_listen);
        spread_offer(spread, envelope_chunk_count(&spread->envelope));
    }
    pay_debt(spread);
    return true;
}

const void *spread_chunk(const struct spread *spread, uint64_t index)
{
    if (spread->store != NULL)
        return store_chunk(spread->store, index);
    return spread->data + index * spread->envelope.chunk_size;
}

void spread_chunk_sent(struct flow *flow, uint64_t index)
{
    struct spread *spread = flow->spread;

    count_sent(flow, envelope_chunk_length(&spread->envelope, index));
    if (spread->store != NULL)
        store_release(spread->store, index);
    pay_debt(spread);
}
