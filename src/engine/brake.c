#include "engine/brake.h"

#include <utlist.h>

static void set_brake(struct peer *origin, bool is_on)
{
    origin->is_braked = is_on;
    origin->unflushed = true;
    outbox_post(origin, &(struct record){ .kind = RECORD_BRAKE, .reference.is_on = is_on }, NULL);
}

/* While one origin is braked, all are: the others could keep the backlog up for ever. */
void backlog_add(struct engine *engine, int origin, uint64_t bytes)
{
    engine->backlog += bytes;
    if (engine->backlog <= engine->relay_limit && engine->braked_origins == NULL)
        return;

    struct peer *peer = engine_peer(engine, origin);

    if (!peer->is_braked) {
        set_brake(peer, true);
        LL_PREPEND2(engine->braked_origins, peer, next_braked);
    }
}

void backlog_remove(struct engine *engine, uint64_t bytes)
{
    engine->backlog -= bytes;
    while (engine->braked_origins != NULL && engine->backlog <= engine->relay_limit / 2) {
        set_brake(engine->braked_origins, false);
        engine->braked_origins = engine->braked_origins->next_braked;
    }
}

bool brake_handle(struct peer *relay, bool is_on)
{
    struct engine *engine = relay->engine;

    if (relay->brakes_us == is_on)
        return false;
    relay->brakes_us = is_on;
    engine->brakes = is_on ? engine->brakes + 1 : engine->brakes - 1;
    while (engine->brakes == 0 && engine->braked_flows.count > 0) {
        struct flow *flow = heap_pop(&engine->braked_flows);

        heap_push(&flow->peer->pipe->ready_flows, flow);
    }
    return true;
}

/* Relays forward in order, so those of a circle can drain only if it has no gaps. */
bool brake_lets_pass(struct flow *flow)
{
    struct spread *spread = flow->spread;
    uint64_t index = stripe_chunk(&flow->stripe, flow->step);

    if (spread->is_relay || flow->kind == FLOW_TO_LEAF ||
        (flow->kind == FLOW_IN_CIRCLE && index < spread->frontier))
        return true;
    if (spread->engine->brakes > 0) {
        heap_push(&spread->engine->braked_flows, flow);
        return false;
    }
    if (flow->kind == FLOW_IN_CIRCLE)
        spread->frontier = index + 1;
    return true;
}
