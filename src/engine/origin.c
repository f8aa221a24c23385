#include "engine/origin.h"

#include <stdlib.h>

#include "schedule/route.h"
#include "util/memory.h"

static struct stop number_stop(struct origin *origin, const struct engine_message *message,
                               const struct engine_recipient *recipient)
{
    bool has_credit =
        !message->synchronous && credit_spend(origin->credit, recipient->rank, message->length);

    control_set_unflushed(origin->control, recipient->rank, true);
    return (struct stop){ .tag = recipient->tag,
                          .order = order_take(origin->order, recipient->rank),
                          .rank = recipient->rank,
                          .priority = recipient->priority,
                          .has_credit = has_credit };
}

static bool would_queue(struct origin *origin, const struct stop *stop)
{
    struct window *window = origin->queue->window;

    return window_wants_acks(window, stop->rank) &&
           (queue_has_precedent(origin->queue, stop->rank, stop->priority) ||
            !window_rail_is_open(window, window_class_of(window, stop->rank)) ||
            !window_peer_is_open(window, stop->rank, stop->priority));
}

/* Headers bypass the queue and cannot be declined, so they take no payload that should wait. */
static bool may_be_eager(struct origin *origin, const struct engine_message *message,
                         const struct stop route[])
{
    if (message->length > WIRE_EAGER_LIMIT || message->synchronous)
        return false;
    for (uint32_t i = 0; i < message->recipient_count && message->length > 0; i++)
        if (!route[i].has_credit ||
            (message->length > OUTBOUND_NEGLIGIBLE && would_queue(origin, &route[i])))
            return false;
    return true;
}

static struct header header_of(struct origin *origin, const struct engine_message *message,
                               const struct stop route[], uint32_t seats)
{
    struct header header = { .envelope = { .channel = message->channel,
                                           .length = message->length,
                                           .serial = origin->next_serial++,
                                           .origin = origin->control->link->rank,
                                           .segment_size = message->wish.segment_size,
                                           .seats = seats },
                             .route = route };

    if (message->synchronous)
        header.envelope.flags = ENVELOPE_SYNCHRONOUS;
    else if (seats == 0 && may_be_eager(origin, message, route))
        header.envelope.flags = ENVELOPE_EAGER;
    return header;
}

static bool has_relays(const struct stop route[], uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (stop_relays(&route[i]))
            return true;
    return false;
}

static void read_eager(struct origin *origin, const struct engine_message *message, void *bytes)
{
    struct buffer buffer;

    buffer_wrap(&buffer, origin->sender->scheduler->staging.pool, (void *)message->data,
                message->datatype, message->length, (struct completion){ 0 });
    buffer_read(&buffer, (struct range){ 0, message->length }, bytes);
    buffer_unref(&buffer);
}

static void start(struct origin *origin, const struct engine_message *message, struct header header)
{
    unsigned char payload[WIRE_EAGER_LIMIT];
    struct record record = { .kind = RECORD_HEADER, .header = header, .payload = payload };
    struct interest interest = message->interest;
    uint32_t count = message->recipient_count;

    if (envelope_has(&header.envelope, ENVELOPE_EAGER))
        read_eager(origin, message, payload);

    struct send *send = send_start(origin->sender, &record, count, message);

    if (has_relays(header.route, count))
        adopter_keep(origin->adopter, &record, count, send, interest);
    else if (send != NULL)
        transfer_unref(send_transfer(send));
}

static void send_to_one(struct origin *origin, const struct engine_message *message)
{
    struct stop stop = number_stop(origin, message, message->recipients);

    start(origin, message, header_of(origin, message, &stop, 0));
}

static struct route_plan lay_out(struct origin *origin, const struct engine_message *message,
                                 struct waypoint waypoints[])
{
    const struct window *window = origin->queue->window;
    struct route_terms terms = { .origin = origin->control->link->rank,
                                 .ranks = origin->control->link->size,
                                 .hosts = window->hosts,
                                 .length = message->length,
                                 .wish = message->wish };

    for (int i = 0; i < LINK_CLASSES; i++) {
        terms.links[i] = window->rails[i].estimator.model;
        terms.attention[i] = estimator_attention(&window->rails[i].estimator);
    }

    /* A payload may be packed again for a late CTS, and two packed copies need not be alike. */
    terms.needs_one_source = message->datatype != NULL && message->datatype->pack != NULL;
    if (message->synchronous || !origin->peers_relay)
        terms.wish.tree = RAMIFY_TREE_FLAT;
    origin->rotation = origin->sender->multicasts != NULL ? origin->rotation + 1 : 0;
    terms.rotation = origin->rotation;
    for (uint32_t i = 0; i < message->recipient_count; i++)
        waypoints[i] = (struct waypoint){ .rank = message->recipients[i].rank,
                                          .priority = message->recipients[i].priority,
                                          .standing = health_standing(
                                              window->health, message->recipients[i].rank) };
    return route_lay_out(&terms, waypoints, message->recipient_count);
}

/* Orders follow the caller's list, in which a rank may stand twice with one tag. */
static struct stop *number_route(struct origin *origin, const struct engine_message *message,
                                 const struct waypoint waypoints[])
{
    uint32_t count = message->recipient_count;
    uint32_t *places = allocate(count * sizeof(*places));
    struct stop *route = allocate(count * sizeof(*route));

    for (uint32_t i = 0; i < count; i++)
        places[waypoints[i].index] = i;
    for (uint32_t i = 0; i < count; i++) {
        struct stop *stop = &route[places[i]];

        *stop = number_stop(origin, message, &message->recipients[i]);
        stop->descendants = waypoints[places[i]].descendants;
        stop->seat = waypoints[places[i]].seat & INT32_MAX;
    }
    free(places);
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

static void send_to_many(struct origin *origin, const struct engine_message *message)
{
    uint32_t count = message->recipient_count;
    struct waypoint *waypoints = allocate(count * sizeof(*waypoints));
    struct route_plan plan = lay_out(origin, message, waypoints);
    struct stop *route = number_route(origin, message, waypoints);
    struct seat *circle = plan.seats > 0 ? build_circle(route, count, plan.seats) : NULL;
    struct header header = header_of(origin, message, route, plan.seats);

    tally_multicast(origin->tally, message, plan.plan.tree);
    header.circle = circle;
    if (has_relays(route, count))
        header.envelope.segment_size = plan.plan.segment_size;
    start(origin, message, header);
    free(circle);
    free(route);
    free(waypoints);
}

void origin_send(struct origin *origin, const struct engine_message *message)
{
    if (channel_is_counted(message->channel)) {
        origin->counters->sends += message->recipient_count;
        origin->counters->multicasts += message->recipient_count > 1;
        tally_message(origin->tally, message);
    }
    if (message->recipient_count > 1)
        send_to_many(origin, message);
    else if (message->recipient_count == 1)
        send_to_one(origin, message);
    else
        completion_run(message->done);
}
