#include "engine/control.h"

#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "util/log.h"
#include "util/memory.h"

enum {
    PACKETS_IN_FLIGHT = 8, /* to one peer; MPI's cost of polling grows with its requests */
    MOST_SPARES = 16,
};

struct control_peer {
    struct packet *packets; /* that the link has yet to get */
    struct control_peer *next_ready, *next_lazy;
    unsigned in_flight;
    bool is_ready, is_lazy, is_unflushed;
};

struct packet {
    struct transit transit;
    struct control *control;
    int peer;
    bool is_progress;
    struct log_subject subject; /* of its first record */
    struct packet *prev, *next;
    struct receipt *receipts, **receipts_end;
    size_t length;
    unsigned char bytes[];
};

void control_init(struct control *control, struct link *link, struct transits *transits)
{
    *control =
        (struct control){ .tick = 2,
                          .link = link,
                          .transits = transits,
                          .peers = allocate_zeroed((size_t)link->size, sizeof(*control->peers)),
                          .ready_end = &control->ready };
}

void control_destroy(struct control *control)
{
    struct packet *packet, *next;

    LL_FOREACH_SAFE (control->spares, packet, next)
        free(packet);
    free(control->peers);
}

bool control_is_unflushed(const struct control *control, int peer)
{
    return control->peers[peer].is_unflushed;
}

void control_set_unflushed(struct control *control, int peer, bool is_unflushed)
{
    control->peers[peer].is_unflushed = is_unflushed;
}

static void make_ready(struct control *control, struct control_peer *peer)
{
    if (peer->is_ready)
        return;
    peer->is_ready = true;
    peer->next_ready = NULL;
    *control->ready_end = peer;
    control->ready_end = &peer->next_ready;
}

static bool peer_listens(const struct transit *transit, const bool listeners[])
{
    return listeners[CONTAINER_OF(transit, const struct packet, transit)->peer];
}

static struct packet *add_packet(struct control *control, int peer)
{
    struct packet *packet = control->spares;

    if (packet != NULL) {
        control->spares = packet->next;
        control->spare_count--;
    } else {
        packet = allocate(sizeof(*packet) + LINK_PACKET_SIZE);
    }
    *packet = (struct packet){
        .control = control, .peer = peer, .subject = log_subject, .receipts_end = &packet->receipts
    };
    packet->subject.has_peer = true;
    packet->subject.peer = peer;
    transit_begin(control->transits, &packet->transit, peer_listens);
    DL_APPEND(control->peers[peer].packets, packet);
    return packet;
}

/* Both return the packet in which the record ends. */
static struct packet *append_short(struct control *control, int peer, const struct record *record,
                                   size_t size)
{
    struct packet *first = control->peers[peer].packets;
    struct packet *packet = first != NULL && first->prev->length + size <= LINK_PACKET_SIZE
                                ? first->prev
                                : add_packet(control, peer);

    record_encode(record, packet->bytes + packet->length);
    packet->length += size;
    return packet;
}

static struct packet *append_long(struct control *control, int peer, const struct record *record,
                                  size_t size)
{
    unsigned char *bytes = allocate(size);
    struct packet *packet;
    size_t done = 0;

    record_encode(record, bytes);
    do {
        packet = add_packet(control, peer);
        packet->length = size - done < LINK_PACKET_SIZE ? size - done : LINK_PACKET_SIZE;
        memcpy(packet->bytes, bytes + done, packet->length);
        done += packet->length;
    } while (done < size);
    free(bytes);
    return packet;
}

/* A peer that has a header waits for its fragments, and flushing a flush would never end. */
static bool needs_flush(enum record_kind kind)
{
    return kind != RECORD_FRAGMENT && kind != RECORD_FLUSH && kind != RECORD_FLUSHED;
}

static void append(struct control *control, int peer, const struct record *record,
                   struct receipt *receipt)
{
    size_t size = record_size(record);
    struct packet *packet =
        (size <= LINK_PACKET_SIZE ? append_short : append_long)(control, peer, record, size);

    if (receipt != NULL) {
        receipt->next = NULL;
        *packet->receipts_end = receipt;
        packet->receipts_end = &receipt->next;
    }
    control->peers[peer].is_unflushed |= needs_flush(record->kind);
    packet->is_progress |= record_is_progress(record->kind);
}

void control_post(struct control *control, int peer, const struct record *record,
                  struct receipt *receipt)
{
    append(control, peer, record, receipt);
    make_ready(control, &control->peers[peer]);
}

void control_post_within(struct control *control, int peer, const struct record *record,
                         double seconds)
{
    struct control_peer *state = &control->peers[peer];

    append(control, peer, record, NULL);
    if (control->lazy == NULL)
        control->lazy_until = control_now(control) + seconds;
    if (!state->is_lazy)
        LL_PREPEND2(control->lazy, state, next_lazy);
    state->is_lazy = true;
}

static void packet_sent(void *argument)
{
    struct packet *packet = argument;
    struct control *control = packet->control;
    struct control_peer *peer = &control->peers[packet->peer];
    struct receipt *receipt, *next;

    LL_FOREACH_SAFE (packet->receipts, receipt, next)
        completion_run(receipt->sent);
    control->has_moved |= packet->is_progress;
    transit_end(control->transits, &packet->transit);
    if (control->spare_count < MOST_SPARES) {
        LL_PREPEND(control->spares, packet);
        control->spare_count++;
    } else {
        free(packet);
    }
    peer->in_flight--;
    if (peer->packets != NULL)
        make_ready(control, peer);
}

static void send_packet(struct control *control, struct control_peer *peer)
{
    struct packet *packet = peer->packets;

    log_subject = packet->subject;
    DL_DELETE(peer->packets, packet);
    peer->in_flight++;
    control->has_moved |= packet->is_progress;
    control->link->send_packet(control->link, packet->peer, packet->bytes, packet->length,
                               (struct completion){ packet_sent, packet });
}

void control_send(struct control *control)
{
    if (control->lazy != NULL && control_now(control) >= control->lazy_until)
        for (; control->lazy != NULL; control->lazy = control->lazy->next_lazy) {
            control->lazy->is_lazy = false;
            make_ready(control, control->lazy);
        }
    for (struct control_peer *peer = control->ready; peer != NULL; peer = peer->next_ready) {
        peer->is_ready = false;
        while (peer->packets != NULL && peer->in_flight < PACKETS_IN_FLIGHT)
            send_packet(control, peer);
    }
    control->ready = NULL;
    control->ready_end = &control->ready;
}
