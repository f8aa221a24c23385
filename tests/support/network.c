#include "support/network.h"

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
    struct completion done;
    struct operation *prev, *next;
};

struct port {
    struct link link;
    struct network *network;
    struct operation *inbound, *offers, *finished;
    uint64_t chunks_sent, chunks_received;
};

struct network {
    uint64_t seed, polls;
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

static void send_bytes(struct link *link, int peer, enum lane lane, const void *bytes,
                       size_t length, struct completion done)
{
    assert_in_range(peer, 0, link->size - 1);
    port_of(link)->chunks_sent += lane == LANE_CHUNK;
    enqueue(
        &port_of(link)->network->ports[peer].inbound,
        (struct operation){
            .peer = link->rank, .lane = lane, .source = bytes, .length = length, .done = done });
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

static bool poll_link(struct link *link, packet_handler *handler, void *argument)
{
    struct port *port = port_of(link);
    struct network *network = port->network;
    struct operation *operation, *next;
    uint64_t poll = ++network->polls;
    bool advanced = false;

    DL_FOREACH_SAFE (port->inbound, operation, next) {
        uint64_t *blocked = &network->blocked_in_poll[operation->peer][operation->lane];

        if (*blocked == poll || draw(&network->seed, 2) == 0 ||
            (operation->lane == LANE_CHUNK && !deliver_chunk(port, operation))) {
            *blocked = poll;
            continue;
        }
        if (operation->lane == LANE_PACKET)
            deliver_packet(operation, handler, argument);
        DL_DELETE(port->inbound, operation);
        DL_APPEND(network->ports[operation->peer].finished, operation);
        advanced = true;
    }
    DL_FOREACH_SAFE (port->finished, operation, next) {
        if (draw(&network->seed, 2) == 0)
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

static void destroy(struct link *link)
{
    assert_null(port_of(link)->inbound);
    assert_null(port_of(link)->offers);
    assert_null(port_of(link)->finished);
}

struct network *network_create(int size, uint64_t seed)
{
    struct network *network = allocate(sizeof(*network) + (size_t)size * sizeof(struct port));

    *network =
        (struct network){ .seed = seed,
                          .blocked_in_poll = allocate_zeroed((size_t)size, 2 * sizeof(uint64_t)) };
    for (int rank = 0; rank < size; rank++)
        network->ports[rank] = (struct port){
            .link = { rank, size, send_bytes, receive_chunk, poll_link, is_receiving_packet,
                      destroy },
            .network = network,
        };
    return network;
}

void network_destroy(struct network *network)
{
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
