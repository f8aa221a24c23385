#include "engine/origin.h"

#include <limits.h>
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
    uint32_t count = message->recipient_count + stop_is_holder(header.route);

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
                                 int root, struct waypoint waypoints[])
{
    const struct window *window = origin->queue->window;
    struct route_terms terms = { .origin = root,
                                 .ranks = origin->control->link->size,
                                 .hosts = window->hosts,
                                 .fabric = origin->fabric,
                                 .segment_cost = origin->segment_cost,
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
    terms.is_in_traffic = origin->rotation > 0 || origin->queue->ready[LINK_NETWORK].count > 0;
    for (uint32_t i = 0; i < message->recipient_count; i++)
        waypoints[i] = (struct waypoint){ .rank = message->recipients[i].rank,
                                          .priority = message->recipients[i].priority,
                                          .standing = health_standing(
                                              window->health, message->recipients[i].rank) };
    return route_lay_out(&terms, waypoints, message->recipient_count);
}

/* Orders follow the caller's list, in which a rank may stand twice with one tag. */
static void number_route(struct origin *origin, const struct engine_message *message,
                         const struct waypoint waypoints[], struct stop route[])
{
    uint32_t count = message->recipient_count;
    uint32_t *places = allocate(count * sizeof(*places));

    for (uint32_t i = 0; i < count; i++)
        places[waypoints[i].index] = i;
    for (uint32_t i = 0; i < count; i++) {
        struct stop *stop = &route[places[i]];
        const struct waypoint *waypoint = &waypoints[places[i]];

        *stop = number_stop(origin, message, &message->recipients[i]);
        stop->priority = waypoint->priority;
        stop->descendants = waypoint->descendants;
        stop->seat = waypoint->seat & INT32_MAX >> 1;
    }
    free(places);
}

/* Every seat feeds the most urgent one in the end, so all take its priority. */
static struct seat *build_circle(const struct stop route[], uint32_t count, uint32_t seats,
                                 int root)
{
    struct seat *circle = allocate_zeroed(seats, sizeof(*circle));
    int top = INT_MIN;

    circle[0].rank = root;
    for (uint32_t i = 0; i < count; i++)
        if (route[i].seat > 0 && route[i].priority > top)
            top = route[i].priority;
    for (uint32_t i = 0; i < count; i++)
        if (route[i].seat > 0)
            circle[route[i].seat] = (struct seat){ route[i].order, route[i].rank, top };
    return circle;
}

/* Each holder feeds one graft, whose own last stop can feed the next. */
static struct stop take_holder(struct origin *origin, struct feed *feed, struct stop route[],
                               uint32_t count, uint32_t seats)
{
    struct stop holder = { .tag = feed->holder.tag,
                           .order = feed->holder.order | WIRE_HOLDER,
                           .rank = feed->holder.rank,
                           .priority = feed->holder.priority,
                           .descendants = count };

    for (uint32_t child = 0; child < count; child += 1 + route[child].descendants)
        route[child].is_grafted = true;
    feed->holder = route[count - 1];
    if (seats > 0)
        feed_leave(&origin->sender->feeds, feed);
    return holder;
}

/* With a feed, the route hangs from its holder. */
static void send_by_route(struct origin *origin, const struct engine_message *message,
                          struct feed *feed)
{
    uint32_t count = message->recipient_count;
    int root = feed != NULL ? feed->holder.rank : origin->control->link->rank;
    struct waypoint *waypoints = allocate(count * sizeof(*waypoints));
    struct stop *stops = allocate((1 + (size_t)count) * sizeof(*stops)), *route = stops + 1;
    struct route_plan plan = lay_out(origin, message, root, waypoints);

    number_route(origin, message, waypoints, route);

    struct seat *circle = plan.seats > 0 ? build_circle(route, count, plan.seats, root) : NULL;
    struct header header = header_of(origin, message, route, plan.seats);

    if (count > 1)
        tally_multicast(origin->tally, message, plan.plan.tree);
    if (feed != NULL) {
        stops[0] = take_holder(origin, feed, route, count, plan.seats);
        header.route = stops;
    }
    header.circle = circle;
    if (feed != NULL || has_relays(route, count))
        header.envelope.segment_size = plan.plan.segment_size;

    /* Within the holder's host one segment would do, but the value comes there over the network. */
    if (feed != NULL && plan.link_class == LINK_HOST && message->wish.segment_size == 0)
        header.envelope.segment_size =
            window_segment_size(origin->queue->window, root, message->length);
    start(origin, message, header);
    free(circle);
    free(stops);
    free(waypoints);
}

void origin_send(struct origin *origin, const struct engine_message *message)
{
    struct feed *feed = feed_find(&origin->sender->feeds, message);

    if (channel_is_counted(message->channel)) {
        origin->counters->sends += message->recipient_count;
        origin->counters->multicasts += message->recipient_count > 1;
        tally_message(origin->tally, message);
    }
    if (message->recipient_count == 0)
        completion_run(message->done);
    else if (message->recipient_count > 1 || feed != NULL)
        send_by_route(origin, message, feed);
    else
        send_to_one(origin, message);
}
