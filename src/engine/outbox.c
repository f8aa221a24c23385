#include "engine/outbox.h"

#include <stdlib.h>

#include <utlist.h>

#include "engine/transit.h"
#include "util/log.h"
#include "util/memory.h"

enum {
    PACKET_SIZE = 4000, /* MPIs send up to 4 KiB, their own header included, without a handshake */
    PACKETS_IN_FLIGHT = 8, /* to one peer; MPI's cost of polling grows with its requests */

    /* Sockets would take megabytes, so a packet is confirmed now and then, covering those before.
     */
    CONFIRMATION_INTERVAL = 32 << 10,
    CONGESTION = 2 * CONFIRMATION_INTERVAL,
    MOST_UNCONFIRMED = 4 * CONFIRMATION_INTERVAL,

    PROBE_INTERVAL = 64, /* in packets that enter an idle link; each probe measures its latency */
};

struct packet {
    struct transit transit;
    struct peer *peer;
    struct log_subject subject; /* of its first record */
    struct packet *prev, *next;
    struct receipt *receipts, **receipts_end;
    size_t length, covered;
    bool carries_chunk, is_probe;
    double time; /* of a probe */
    uint64_t words[];
};

static void note_mail(struct peer *peer)
{
    if (peer->has_mail)
        return;
    peer->has_mail = true;
    LL_PREPEND2(peer->engine->with_mail, peer, next_with_mail);
}

static bool peer_listens(const struct transit *transit, const bool listeners[])
{
    return listeners[CONTAINER_OF(transit, const struct packet, transit)->peer->rank];
}

static struct packet *packet_with_room(struct peer *peer, size_t size)
{
    if (peer->packets != NULL && peer->packets->prev->length + size <= PACKET_SIZE)
        return peer->packets->prev;

    struct packet *packet = allocate(sizeof(*packet) + (size > PACKET_SIZE ? size : PACKET_SIZE));

    *packet =
        (struct packet){ .peer = peer, .subject = log_subject, .receipts_end = &packet->receipts };
    packet->subject.peer = peer->rank;
    transit_begin(peer->engine, &packet->transit, peer_listens);
    DL_APPEND(peer->packets, packet);
    return packet;
}

void outbox_post(struct peer *peer, const struct record *record, struct receipt *receipt)
{
    size_t size = record_size(record);
    struct packet *packet = packet_with_room(peer, size);

    record_encode(record, (char *)packet->words + packet->length);
    packet->length += size;
    packet->carries_chunk |= record->kind == RECORD_NOTICE && record->reference.payload_length > 0;
    peer->queued_bytes += size;
    if (receipt != NULL) {
        receipt->next = NULL;
        *packet->receipts_end = receipt;
        packet->receipts_end = &receipt->next;
    }
    note_mail(peer);
}

bool outbox_is_congested(const struct peer *peer)
{
    return peer->queued_bytes + peer->unconfirmed_bytes > CONGESTION ||
           peer->parked_flows.count > 0;
}

static void packet_sent(void *argument)
{
    struct packet *packet = argument;
    struct peer *peer = packet->peer;
    struct link *link = peer->engine->link;
    struct receipt *receipt, *next;

    if (packet->is_probe) {
        gauge_note_trip(&peer->pipe->gauge, link->now(link) - packet->time);
        peer->pipe->probing = false;
    }
    peer->unconfirmed_bytes -= packet->covered;
    LL_FOREACH_SAFE (packet->receipts, receipt, next)
        completion_run(receipt->sent);
    transit_end(peer->engine, &packet->transit);
    free(packet);
    peer->packets_in_flight--;
    if (peer->packets != NULL)
        note_mail(peer);
}

static bool is_probe_due(struct peer *peer)
{
    struct pipe *pipe = peer->pipe;

    if (pipe->probing || pipe->load.bytes > 0 || peer->packets_in_flight > 0 ||
        peer->rank == peer->engine->link->rank)
        return false;
    if (pipe->gauge.trip_count >= GAUGE_TRIPS && pipe->packets_until_probe-- > 0)
        return false;
    pipe->packets_until_probe = PROBE_INTERVAL;
    return true;
}

static void decide_on_confirmation(struct peer *peer, struct packet *packet)
{
    peer->unconfirmed_bytes += packet->length;
    peer->uncovered_bytes += packet->length;
    packet->is_probe = is_probe_due(peer);
    if (packet->is_probe) {
        peer->pipe->probing = true;
        packet->time = peer->engine->link->now(peer->engine->link);
    }
    if (packet->is_probe || packet->carries_chunk ||
        peer->uncovered_bytes >= CONFIRMATION_INTERVAL) {
        packet->covered = peer->uncovered_bytes;
        peer->uncovered_bytes = 0;
    }
}

static void send_packet(struct peer *peer)
{
    struct link *link = peer->engine->link;
    struct packet *packet = peer->packets;

    log_subject = packet->subject;
    DL_DELETE(peer->packets, packet);
    if (peer->engine->peers_listen)
        decide_on_confirmation(peer, packet);
    peer->queued_bytes -= packet->length;
    peer->packets_in_flight++;
    link->send(link, peer->rank, LANE_PACKET, packet->words, packet->length, packet->covered > 0,
               (struct completion){ packet_sent, packet });
}

bool outbox_send(struct engine *engine)
{
    struct peer *peer, *in_order = NULL;
    bool sent = false;

    /* Urgent recipients were addressed first. */
    while ((peer = engine->with_mail) != NULL) {
        engine->with_mail = peer->next_with_mail;
        LL_PREPEND2(in_order, peer, next_with_mail);
    }
    for (peer = in_order; peer != NULL; peer = peer->next_with_mail) {
        peer->has_mail = false;
        while (peer->packets != NULL && peer->packets_in_flight < PACKETS_IN_FLIGHT &&
               peer->unconfirmed_bytes < MOST_UNCONFIRMED) {
            send_packet(peer);
            sent = true;
        }
    }
    return sent;
}
