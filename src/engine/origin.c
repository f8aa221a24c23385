#include "engine/origin.h"

#include <stdlib.h>

#include "engine/spread.h"
#include "schedule/route.h"
#include "util/memory.h"

enum {
    /* A payload this small adds so little to its header that queueing it would gain nothing. */
    NEGLIGIBLE_PAYLOAD = 128,

    /* Up to this backlog for a peer, a send is complete once a packet has its copy. */
    MOST_COPIED = 4 << 20,
};

static uint64_t take_order(struct peer *peer)
{
    peer->unflushed = true;
    return peer->next_order_out++;
}

/* Headers bypass the priority queue and both limits, so they take no payload that should wait. */
static bool rides_in_header(struct engine *engine, const struct engine_message *message)
{
    if (message->length > WIRE_INLINE_LIMIT || message->synchronous)
        return false;
    if (message->length == 0)
        return true;
    if (message->recipient_count > 1 && engine->brakes > 0)
        return false;
    for (uint32_t i = 0; i < message->recipient_count; i++) {
        const struct peer *peer = engine_peer(engine, message->recipients[i].rank);

        if ((peer->is_full && message->channel != ENGINE_OPEN_CHANNEL) ||
            (message->length > NEGLIGIBLE_PAYLOAD && outbox_is_congested(peer)))
            return false;
    }
    return true;
}

static struct record header_of(const struct engine *engine, const struct engine_message *message)
{
    return (struct record){
        .kind = RECORD_HEADER,
        .payload = message->data,
        .envelope = { .channel = message->channel,
                      .length = message->length,
                      .origin = engine->link->rank,
                      .mode = message->synchronous ? MODE_SYNCHRONOUS : MODE_EAGER },
    };
}

static void send_to_one(struct engine *engine, const struct engine_message *message)
{
    const struct engine_recipient *recipient = message->recipients;
    struct peer *peer = engine_peer(engine, recipient->rank);
    struct record header = header_of(engine, message);

    header.route = &(struct stop){ .tag = recipient->tag,
                                   .order = take_order(peer),
                                   .rank = recipient->rank,
                                   .priority = recipient->priority };
    if (!rides_in_header(engine, message)) {
        struct plan_terms terms = { message->length, 1, gauge_model(&peer->pipe->gauge), 0 };

        header.envelope.chunk_size = plan_choose(message->wish, &terms).chunk_size;
    } else if (engine->peers_listen && peer->queued_bytes < MOST_COPIED) {
        outbox_post(peer, &header, NULL);
        if (peer->rank != engine->link->rank)
            engine->counters->sent_bytes += message->length;
        tally_sent(engine->tally, peer->rank, message->length);
        completion_run(message->done);
        return;
    }
    spread_from_origin(engine, &header, 1, message->done);
}

static struct route_plan lay_out(struct engine *engine, const struct engine_message *message,
                                 struct waypoint waypoints[])
{
    struct route_terms terms = { .origin = engine->link->rank,
                                 .ranks = engine->link->size,
                                 .hosts = engine->hosts,
                                 .length = message->length,
                                 .wish = message->wish };

    for (int i = 0; i < LINK_CLASSES; i++)
        terms.links[i] = gauge_model(&engine->pipes[i].gauge);
    if (message->synchronous || !engine->peers_listen)
        terms.wish.tree = RAMIFY_TREE_FLAT;
    engine->rotation = engine->own_multicasts > 0 ? engine->rotation + 1 : 0;
    terms.rotation = engine->rotation;
    for (uint32_t i = 0; i < message->recipient_count; i++)
        waypoints[i] = (struct waypoint){ .rank = message->recipients[i].rank,
                                          .priority = message->recipients[i].priority };
    return route_lay_out(&terms, waypoints, message->recipient_count);
}

/* Orders follow the caller's list, in which a rank may stand twice with one tag. */
static struct stop *number_route(struct engine *engine, const struct engine_message *message,
                                 const struct waypoint waypoints[])
{
    uint32_t count = message->recipient_count;
    uint64_t *orders = allocate(count * sizeof(*orders));
    struct stop *route = allocate(count * sizeof(*route));

    for (uint32_t i = 0; i < count; i++)
        orders[i] = take_order(engine_peer(engine, message->recipients[i].rank));
    for (uint32_t i = 0; i < count; i++)
        route[i] = (struct stop){ .tag = message->recipients[waypoints[i].index].tag,
                                  .order = orders[waypoints[i].index],
                                  .rank = waypoints[i].rank,
                                  .priority = waypoints[i].priority,
                                  .descendants = waypoints[i].descendants,
                                  .seat = waypoints[i].seat };
    free(orders);
    return route;
}

/* Every seat feeds the most urgent one in the end, so all take its priority. */
static struct seat *build_circle(const struct stop route[], uint32_t count, uint32_t seats)
{
    struct seat *circle = allocate_zeroed(seats - 1, sizeof(*circle));

    for (uint32_t i = 0; i < count; i++)
        if (route[i].seat > 0)
            circle[route[i].seat - 1] =
                (struct seat){ route[i].order, route[i].rank, route[i].priority };
    for (uint32_t i = 1; i < seats - 1; i++)
        circle[i].priority = circle[0].priority;
    return circle;
}

static void send_to_many(struct engine *engine, const struct engine_message *message)
{
    uint32_t count = message->recipient_count;
    struct waypoint *waypoints = allocate(count * sizeof(*waypoints));
    struct route_plan plan = lay_out(engine, message, waypoints);
    struct stop *route = number_route(engine, message, waypoints);
    struct seat *circle = plan.seats > 0 ? build_circle(route, count, plan.seats) : NULL;
    struct record header = header_of(engine, message);

    tally_multicast(engine->tally, message, plan.plan.tree);
    header.route = route;
    header.circle = circle;
    header.envelope.seats = plan.seats;
    if (circle != NULL || !rides_in_header(engine, message))
        header.envelope.chunk_size = plan.plan.chunk_size;
    spread_from_origin(engine, &header, count, message->done);
    free(circle);
    free(route);
    free(waypoints);
}

void origin_send(struct engine *engine, const struct engine_message *message)
{
    engine->counters->sends += message->recipient_count;
    engine->counters->multicasts += message->recipient_count > 1;
    tally_message(engine->tally, message);
    if (message->recipient_count > 1)
        send_to_many(engine, message);
    else if (message->recipient_count == 1)
        send_to_one(engine, message);
    else
        completion_run(message->done);
}

void origin_flush(struct engine *engine, const bool listeners[], struct completion done)
{
    struct stop *route = allocate((size_t)engine->link->size * sizeof(*route));
    struct record header = { .kind = RECORD_HEADER,
                             .envelope = { .origin = engine->link->rank, .mode = MODE_FLUSH },
                             .route = route };
    uint32_t count = 0;

    for (int rank = 0; rank < engine->link->size; rank++) {
        struct peer *peer = engine->peers[rank];

        if (peer != NULL && (peer->unflushed || peer->unanswered_flushes > 0) &&
            (listeners == NULL || listeners[rank])) {
            peer->unflushed = false;
            route[count++] = (struct stop){ .order = peer->next_order_out++, .rank = rank };
        }
    }
    spread_from_origin(engine, &header, count, done);
    free(route);
}
