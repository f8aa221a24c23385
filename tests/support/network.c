#include "support/network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "support/unit.h"
#include "util/memory.h"

/* A send, or a buffer offered for a chunk. */
struct operation {
    int peer;
    enum lane lane;
    const void *source;
    void *target;
    size_t length;
    bool confirm, is_buffered;
    uint64_t held_polls;   /* of its receiver */
    double due, wire_time; /* it is due at the receiver's link while it has a wire time */
    struct completion done;
    struct operation *prev, *next;
};

struct port {
    struct link link;
    struct network *network;
    struct operation *inbound, *offers, *finished;
    uint64_t chunks_sent, chunks_received, packets_sent;
    double sending_until, receiving_until;
    bool is_closed;
};

struct network {
    uint64_t seed, polls;
    struct link_model pace; /* zero unless paced */
    double time;
    bool is_rough;
    uint64_t *bytes;                /* by sender and receiver */
    uint64_t (*blocked_in_poll)[2]; /* by sender and lane: what is behind a delayed send waits */
    struct port ports[];
};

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

static double later(double a, double b)
{
    return a > b ? a : b;
}

static void leave_sender(struct port *from, struct operation *send)
{
    const struct network *network = from->network;
    double start = later(from->sending_until, network->time) +
                   (network->pace.latency < 4e-5 ? network->pace.latency / 4 : 1e-5);

    send->wire_time = (double)send->length / network->pace.bandwidth;
    from->sending_until = start + send->wire_time;
    send->due = start + network->pace.latency;
}

/* A small message slips in between the frames of larger ones. */
static void enter_receiver(struct port *to, struct operation *send)
{
    if (send->length < 1024)
        send->due += send->wire_time;
    else
        send->due = to->receiving_until = later(send->due, to->receiving_until) + send->wire_time;
    send->wire_time = 0;
}

static void roughen(struct port *from, struct operation *send)
{
    uint64_t *seed = &from->network->seed;

    if (draw(seed, 24) == 0)
        send->held_polls = (uint64_t)draw(seed, 40);
    if (send->confirm || draw(seed, 2) == 0)
        return;
    enqueue(&from->finished, *send);
    send->source = memcpy(allocate(send->length), send->source, send->length);
    send->is_buffered = true;
}

static void send_bytes(struct link *link, int peer, enum lane lane, const void *bytes,
                       size_t length, bool confirm, struct completion done)
{
    struct port *from = port_of(link), *to = &from->network->ports[peer];
    struct operation send = { link->rank,         lane,        bytes, .length = length,
                              .confirm = confirm, .done = done };

    assert_in_range(peer, 0, link->size - 1);
    assert_false(to->is_closed);
    from->chunks_sent += lane == LANE_CHUNK;
    from->packets_sent += lane == LANE_PACKET;
    from->network->bytes[link->rank * link->size + peer] += length;
    if (from->network->pace.bandwidth > 0)
        leave_sender(from, &send);
    if (from->network->is_rough)
        roughen(from, &send);
    enqueue(&to->inbound, send);
}

static void receive_chunk(struct link *link, int peer, void *bytes, size_t length,
                          struct completion done)
{
    enqueue(&port_of(link)->offers,
            (struct operation){ .peer = peer, .target = bytes, .length = length, .done = done });
}

static bool deliver_chunk(struct port *port, const struct operation *send)
{
    struct operation *offer;

    DL_SEARCH_SCALAR(port->offers, offer, peer, send->peer);
    if (offer == NULL)
        return false;
    assert_int_equal(offer->length, send->length);
    memcpy(offer->target, send->source, send->length);
    port->chunks_received++;
    DL_DELETE(port->offers, offer);
    DL_APPEND(port->finished, offer);
    return true;
}

static void deliver_packet(const struct operation *send, packet_handler *handler, void *argument)
{
    void *copy = memcpy(allocate(send->length), send->source, send->length);

    handler(argument, send->peer, copy, send->length);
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

static bool poll_link(struct link *link, packet_handler *handler, void *argument)
{
    struct port *port = port_of(link);
    struct network *network = port->network;
    struct operation *operation, *next;
    uint64_t poll = ++network->polls;
    bool advanced = false;

    DL_FOREACH_SAFE (port->inbound, operation, next) {
        uint64_t *blocked = &network->blocked_in_poll[operation->peer][operation->lane];

        if (operation->wire_time > 0 && operation->due <= network->time)
            enter_receiver(port, operation);
        if (*blocked == poll || is_delayed(network, operation) ||
            (operation->lane == LANE_CHUNK && !deliver_chunk(port, operation))) {
            *blocked = poll;
            continue;
        }
        if (operation->lane == LANE_PACKET)
            deliver_packet(operation, handler, argument);
        operation->due = network->time + (operation->confirm ? network->pace.latency : 0);
        DL_DELETE(port->inbound, operation);
        if (operation->is_buffered) {
            free((void *)operation->source);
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

static bool is_receiving_packet(const struct link *link)
{
    (void)link;
    return false;
}

static double now(const struct link *link)
{
    return CONTAINER_OF(link, const struct port, link)->network->time;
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
                          .blocked_in_poll = allocate_zeroed((size_t)size, 2 * sizeof(uint64_t)) };
    for (int rank = 0; rank < size; rank++)
        network->ports[rank] = (struct port){
            .link = { rank, size, send_bytes, receive_chunk, poll_link, is_receiving_packet, now,
                      destroy },
            .network = network,
        };
    return network;
}

void network_pace(struct network *network, struct link_model model)
{
    network->pace = model;
}

void network_roughen(struct network *network)
{
    network->is_rough = true;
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

/* Engines have deadlines of their own, so time passes in short steps. */
bool network_wait(struct network *network)
{
    double step = network->time + (network->pace.latency > 0 ? network->pace.latency : 1e-3);
    double next = INFINITY;

    for (int rank = 0; rank < network->ports[0].link.size; rank++) {
        next = next_due(network->ports[rank].inbound, network->time, next);
        next = next_due(network->ports[rank].finished, network->time, next);
    }
    network->time = next < step ? next : step;
    return next < INFINITY;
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

uint64_t network_chunks_sent(const struct network *network, int rank)
{
    return network->ports[rank].chunks_sent;
}

uint64_t network_chunks_received(const struct network *network, int rank)
{
    return network->ports[rank].chunks_received;
}

uint64_t network_packets_sent(const struct network *network, int rank)
{
    return network->ports[rank].packets_sent;
}

uint64_t network_bytes_between(const struct network *network, int sender, int receiver)
{
    return network->bytes[sender * network->ports[0].link.size + receiver];
}
