#include "support/network.h"

#include <math.h>
#include <stdlib.h>

#include <utlist.h>

#include "support/rotated.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    SMALL_MESSAGE = 1024, /* one that is shorter slips in between the frames of larger ones */
    SHORTEST_SLICE_US = 1000,
    LONGEST_SLICE_US = 4000,
    SHORTEST_TURN_US = 20,

    /* Each lane keeps its order. Those of segments are their tags. */
    LANE_PACKET = LINK_MOST_TAGS,
    DIRECT_TAGS = 100,
    LANES = LINK_FIRST_DIRECT_TAG + DIRECT_TAGS,
};

/* A send, or a buffer offered for a segment. */
struct operation {
    int peer;
    unsigned lane;
    struct span span;
    bool is_buffered;
    uint64_t held_polls;   /* of its receiver */
    double due, wire_time; /* it is due at the receiver's link while it has a wire time */
    struct completion done;
    struct operation *offer; /* once a segment has matched; a large one is never due before that */
    struct operation *prev, *next;
};

struct processor {
    double occupied_until, polled_at;
    double turn_at; /* of a busy one: the start of its present turn, or else of its next */
    uint64_t seed, bytes_copied;
    bool is_busy;
};

struct port {
    struct link link;
    struct network *network;
    struct processor processor;
    struct operation *inbound, *offers, *finished;
    uint64_t segments_sent, segments_received, packets_sent;
    double sending_until, receiving_until, slowdown;
    bool is_closed, is_frozen;
};

struct network {
    uint64_t seed, polls;
    struct link_model pace;     /* zero unless paced */
    struct network_costs costs; /* zero unless charged */
    double time;
    bool is_rough;
    uint64_t *bytes; /* by sender and receiver */
    uint64_t (
        *blocked_in_poll)[LANES]; /* by sender and lane: what is behind a delayed send waits */
    struct port ports[];
};

/* Volatile, because compilers assume that memcpy() does not read it. */
static struct port *volatile running;

static struct port *port_of(struct link *link)
{
    return CONTAINER_OF(link, struct port, link);
}

static void enqueue(struct operation **list, struct operation operation)
{
    struct operation *copy = allocate(sizeof(*copy));

    *copy = operation;
    DL_APPEND(*list, copy);
}

static double earlier(double a, double b)
{
    return a < b ? a : b;
}

static double later(double a, double b)
{
    return a > b ? a : b;
}

/* Within a step, a rank is ahead of the network by the work that it has done. */
static double time_at(const struct port *port)
{
    return later(port->network->time, port->processor.occupied_until);
}

static void occupy(struct port *port, double seconds)
{
    port->processor.occupied_until = time_at(port) + seconds;
}

static void move_bytes(struct span to, struct span from)
{
    struct port *port = running;

    running = NULL;
    span_copy(to, from);
    running = port;
}

static struct span duplicate(struct span span)
{
    struct span copy = { allocate(span.length), span.length, NULL };

    move_bytes(copy, span);
    return copy;
}

static void leave_sender(struct port *from, struct operation *send, double time)
{
    const struct network *network = from->network;
    double start = later(from->sending_until, time) +
                   (network->pace.latency < 4e-5 ? network->pace.latency / 4 : 1e-5);

    send->wire_time = (double)send->span.length / network->pace.bandwidth;
    from->sending_until = start + send->wire_time * from->slowdown;
    send->due = from->sending_until - send->wire_time + network->pace.latency;
}

static void enter_receiver(struct port *to, struct operation *send)
{
    if (send->span.length < SMALL_MESSAGE)
        send->due += send->wire_time;
    else
        send->due = to->receiving_until =
            later(send->due, to->receiving_until) + send->wire_time * to->slowdown;
    send->wire_time = 0;
}

static void complete_early(struct port *from, struct operation *send)
{
    struct operation completion = *send;

    completion.due = 0;
    enqueue(&from->finished, completion);
    send->span = duplicate(send->span);
    send->is_buffered = true;
}

static void send_like_mpi(struct port *from, struct operation *send)
{
    const struct network *network = from->network;
    bool is_eager = send->span.length <= network->costs.eager_limit;

    occupy(from, network->costs.message);
    if (send->span.length < SMALL_MESSAGE)
        send->due = time_at(from) + network->pace.latency;
    else if (is_eager || send->lane == LANE_PACKET)
        leave_sender(from, send, time_at(from));
    else
        send->due = INFINITY;
    if (is_eager)
        complete_early(from, send);
}

static void roughen(struct port *from, struct operation *send)
{
    uint64_t *seed = &from->network->seed;

    if (draw(seed, 24) == 0)
        send->held_polls = (uint64_t)draw(seed, 40);
    if (!send->is_buffered && draw(seed, 2) != 0)
        complete_early(from, send);
}

static void send_on_lane(struct link *link, int peer, unsigned lane, struct span span,
                         struct completion done)
{
    struct port *from = port_of(link), *to = &from->network->ports[peer];
    struct operation send = { link->rank, lane, span, .done = done };

    assert_in_range(peer, 0, link->size - 1);
    assert_false(to->is_closed);
    from->segments_sent += lane != LANE_PACKET;
    from->packets_sent += lane == LANE_PACKET;
    from->network->bytes[link->rank * link->size + peer] += span.length;
    if (from->network->costs.eager_limit > 0)
        send_like_mpi(from, &send);
    else if (from->network->pace.bandwidth > 0)
        leave_sender(from, &send, from->network->time);
    if (from->network->is_rough)
        roughen(from, &send);
    enqueue(&to->inbound, send);
}

static void send_packet(struct link *link, int peer, const void *bytes, size_t length,
                        struct completion done)
{
    assert_in_range(length, 1, LINK_PACKET_SIZE);
    send_on_lane(link, peer, LANE_PACKET, (struct span){ (void *)bytes, length, NULL }, done);
}

static void send_segment(struct link *link, int peer, unsigned tag, struct span span,
                         struct completion done)
{
    assert_true(tag < link->tags || (tag >= LINK_FIRST_DIRECT_TAG && tag < LANES));
    send_on_lane(link, peer, tag, span, done);
}

static void receive_segment(struct link *link, int peer, unsigned tag, struct span span,
                            struct completion done)
{
    enqueue(&port_of(link)->offers, (struct operation){ peer, tag, span, .done = done });
}

static void recall(struct link *link, const void *argument, struct completion recalled)
{
    struct port *port = port_of(link);
    struct operation *offer;

    DL_SEARCH_SCALAR(port->offers, offer, done.argument, argument);
    if (offer == NULL)
        return;
    DL_DELETE(port->offers, offer);
    offer->done = recalled;
    DL_APPEND(port->finished, offer);
}

static bool match(struct port *port, struct operation *send)
{
    if (send->offer != NULL)
        return true;
    DL_FOREACH (port->offers, send->offer)
        if (send->offer->peer == send->peer && send->offer->lane == send->lane)
            break;
    if (send->offer == NULL)
        return false;
    assert_int_equal(send->offer->span.length, send->span.length);
    DL_DELETE(port->offers, send->offer);
    return true;
}

/* The receiver reads them from the sender's memory, which needs no poll by the sender. */
static void fetch_large_segments(struct port *port)
{
    struct network *network = port->network;
    struct operation *send;

    DL_FOREACH (port->inbound, send)
        if (send->lane != LANE_PACKET && match(port, send) && isinf(send->due))
            leave_sender(&network->ports[send->peer], send, time_at(port) + network->pace.latency);
}

static bool deliver_segment(struct port *port, struct operation *send)
{
    if (!match(port, send))
        return false;
    move_bytes(send->offer->span, send->span);
    port->segments_received++;
    DL_APPEND(port->finished, send->offer);
    return true;
}

static void deliver_packet(const struct operation *send, packet_handler *handler, void *argument)
{
    void *copy = duplicate(send->span).bytes;

    handler(argument, send->peer, copy, send->span.length);
    free(copy);
}

static bool is_delayed(struct network *network, struct operation *operation)
{
    if (operation->held_polls > 0) {
        operation->held_polls--;
        return true;
    }
    if (network->pace.bandwidth > 0)
        return operation->due > network->time;
    network->time += 1e-7;
    return draw(&network->seed, 2) == 0;
}

static bool is_frozen(const struct network *network, const struct operation *send)
{
    return network->ports[send->peer].is_frozen && !send->is_buffered;
}

/* A segment's envelope may come without its bytes, and then takes a receive for good. */
static bool is_stuck(struct port *port, struct operation *send)
{
    if (!is_frozen(port->network, send))
        return false;
    if (send->lane != LANE_PACKET && send->span.length % 3 != 0)
        match(port, send);
    return true;
}

static bool poll_link(struct link *link, packet_handler *handler, void *argument)
{
    struct port *port = port_of(link);
    struct network *network = port->network;
    struct operation *operation, *next;
    uint64_t poll = ++network->polls;
    bool advanced = false;

    port->processor.polled_at = network->time;
    if (network->costs.eager_limit > 0)
        fetch_large_segments(port);
    DL_FOREACH_SAFE (port->inbound, operation, next) {
        uint64_t *blocked = &network->blocked_in_poll[operation->peer][operation->lane];

        if (operation->wire_time > 0 && operation->due <= network->time)
            enter_receiver(port, operation);
        if (*blocked == poll || is_delayed(network, operation) || is_stuck(port, operation) ||
            (operation->lane != LANE_PACKET && !deliver_segment(port, operation))) {
            *blocked = poll;
            continue;
        }
        occupy(port, network->costs.message);
        if (operation->lane == LANE_PACKET)
            deliver_packet(operation, handler, argument);
        operation->due = time_at(port);
        DL_DELETE(port->inbound, operation);
        if (operation->is_buffered) {
            free(operation->span.bytes);
            free(operation);
        } else {
            DL_APPEND(network->ports[operation->peer].finished, operation);
        }
        advanced = true;
    }
    DL_FOREACH_SAFE (port->finished, operation, next) {
        if (is_delayed(network, operation))
            continue;
        DL_DELETE(port->finished, operation);
        completion_run(operation->done);
        free(operation);
        advanced = true;
    }
    return advanced;
}

/* The other poll completes them. */
static bool poll_direct(struct link *link)
{
    (void)link;
    return false;
}

static bool is_receiving_packet(const struct link *link)
{
    (void)link;
    return false;
}

static double now(const struct link *link)
{
    return time_at(CONTAINER_OF(link, const struct port, link));
}

static void destroy(struct link *link)
{
    assert_null(port_of(link)->inbound);
    assert_null(port_of(link)->offers);
    assert_null(port_of(link)->finished);
    port_of(link)->is_closed = true;
}

struct network *network_create(int size, uint64_t seed)
{
    struct network *network = allocate(sizeof(*network) + (size_t)size * sizeof(struct port));

    *network =
        (struct network){ .seed = seed,
                          .bytes = allocate_zeroed((size_t)size * (size_t)size, sizeof(uint64_t)),
                          .blocked_in_poll =
                              allocate_zeroed((size_t)size, LANES * sizeof(uint64_t)) };
    for (int rank = 0; rank < size; rank++)
        network->ports[rank] = (struct port){
            .link = { rank, size, LINK_MOST_TAGS, send_packet, send_segment, receive_segment,
                      recall, poll_link, is_receiving_packet, now, destroy, DIRECT_TAGS,
                      poll_direct },
            .network = network,
            .slowdown = 1,
        };
    return network;
}

void network_pace(struct network *network, struct link_model model)
{
    network->pace = model;
}

void network_slow_down(struct network *network, int rank, double factor)
{
    network->ports[rank].slowdown = factor;
}

void network_charge(struct network *network, struct network_costs costs)
{
    network->costs = costs;
}

void network_make_busy(struct network *network, int rank)
{
    struct processor *processor = &network->ports[rank].processor;

    processor->is_busy = true;
    processor->seed = scramble(network->seed) + (uint64_t)rank;
}

static double ready_at(const struct processor *processor)
{
    return later(processor->occupied_until, processor->turn_at);
}

static void yield_core(struct processor *processor, double time)
{
    if (!processor->is_busy || time < processor->turn_at + SHORTEST_TURN_US * 1e-6)
        return;
    while (processor->turn_at <= time)
        processor->turn_at += 1e-6 * (SHORTEST_SLICE_US +
                                      draw(&processor->seed, LONGEST_SLICE_US - SHORTEST_SLICE_US));
}

bool network_run(struct network *network, int rank, bool (*step)(void *argument), void *argument)
{
    struct port *port = &network->ports[rank];

    if (ready_at(&port->processor) > network->time)
        return false;
    running = port;

    bool advanced = step(argument);

    running = NULL;
    if (!advanced)
        yield_core(&port->processor, time_at(port));
    return advanced;
}

void network_note_copy(size_t length)
{
    struct port *port = running;

    if (port == NULL)
        return;
    port->processor.bytes_copied += length;
    occupy(port, (double)length * port->network->costs.copied_byte);
}

void network_roughen(struct network *network)
{
    network->is_rough = true;
}

void network_freeze(struct network *network, int rank, bool is_frozen)
{
    network->ports[rank].is_frozen = is_frozen;
}

bool network_entangles(const struct network *network, int rank, int stopped, struct span bytes)
{
    const struct operation *send;

    DL_FOREACH (network->ports[rank].inbound, send)
        if (send->peer == stopped && send->lane != LANE_PACKET && is_frozen(network, send))
            return true;
    DL_FOREACH (network->ports[stopped].inbound, send)
        if (send->peer == rank && send->lane != LANE_PACKET && !send->is_buffered &&
            (uintptr_t)send->span.bytes - (uintptr_t)bytes.bytes < bytes.length)
            return true;
    return false;
}

void network_limit_tags(struct network *network, unsigned tags)
{
    for (int rank = 0; rank < network->ports[0].link.size; rank++)
        network->ports[rank].link.tags = tags;
}

void network_skip(struct network *network, double seconds)
{
    network->time += seconds;
}

static double next_due(const struct operation *operation, double now, double next)
{
    for (; operation != NULL; operation = operation->next)
        if (operation->due > now && operation->due < next)
            next = operation->due;
    return next;
}

/* Engines have deadlines of their own, so time passes in short steps while any of them runs. */
bool network_wait(struct network *network)
{
    double step = network->time + (network->pace.latency > 0 ? network->pace.latency : 1e-3);
    double next = INFINITY;
    bool is_event_ahead = false;

    for (int rank = 0; rank < network->ports[0].link.size; rank++) {
        const struct port *port = &network->ports[rank];
        double ready = ready_at(&port->processor);
        bool is_taken = ready > network->time;
        double since = is_taken ? port->processor.polled_at : network->time;
        double due = next_due(port->inbound, since, next_due(port->finished, since, INFINITY));

        is_event_ahead |= due < INFINITY || port->processor.occupied_until > network->time;
        next = earlier(next, is_taken ? ready : earlier(due, step));
    }
    network->time = next;
    return is_event_ahead;
}

double network_time(const struct network *network)
{
    return network->time;
}

void network_destroy(struct network *network)
{
    free(network->bytes);
    free(network->blocked_in_poll);
    free(network);
}

struct link *network_link(struct network *network, int rank)
{
    return &network->ports[rank].link;
}

uint64_t network_segments_sent(const struct network *network, int rank)
{
    return network->ports[rank].segments_sent;
}

uint64_t network_segments_received(const struct network *network, int rank)
{
    return network->ports[rank].segments_received;
}

uint64_t network_packets_sent(const struct network *network, int rank)
{
    return network->ports[rank].packets_sent;
}

uint64_t network_bytes_copied(const struct network *network, int rank)
{
    return network->ports[rank].processor.bytes_copied;
}

uint64_t network_bytes_between(const struct network *network, int sender, int receiver)
{
    return network->bytes[sender * network->ports[0].link.size + receiver];
}
