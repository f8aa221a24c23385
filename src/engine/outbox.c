#include "engine/outbox.h"

#include <stdlib.h>

#include <utlist.h>

#include "engine/transit.h"
#include "util/memory.h"

enum {
    PACKET_SIZE = 4000, /* MPIs send up to 4 KiB, their own header included, without a handshake */
    PACKETS_IN_FLIGHT = 8, /* to one peer; MPI's cost of polling grows with its requests */
};

struct packet {
    struct transit transit;
    struct peer *peer;
    struct packet *prev, *next;
    struct receipt *receipts, **receipts_end;
    size_t length;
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

    *packet = (struct packet){ .peer = peer, .receipts_end = &packet->receipts };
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
    if (receipt != NULL) {
        receipt->next = NULL;
        *packet->receipts_end = receipt;
        packet->receipts_end = &receipt->next;
    }
    note_mail(peer);
}

static void packet_sent(void *argument)
{
    struct packet *packet = argument;
    struct peer *peer = packet->peer;
    struct receipt *receipt, *next;

    LL_FOREACH_SAFE (packet->receipts, receipt, next)
        completion_run(receipt->sent);
    transit_end(peer->engine, &packet->transit);
    free(packet);
    peer->packets_in_flight--;
    if (peer->packets != NULL)
        note_mail(peer);
}

bool outbox_send(struct engine *engine)
{
    struct link *link = engine->link;
    struct peer *peer, *in_order = NULL;
    bool sent = false;

    /* Urgent recipients were addressed first. */
    while ((peer = engine->with_mail) != NULL) {
        engine->with_mail = peer->next_with_mail;
        LL_PREPEND2(in_order, peer, next_with_mail);
    }
    for (peer = in_order; peer != NULL; peer = peer->next_with_mail) {
        peer->has_mail = false;
        while (peer->packets != NULL && peer->packets_in_flight < PACKETS_IN_FLIGHT) {
            struct packet *packet = peer->packets;

            DL_DELETE(peer->packets, packet);
            peer->packets_in_flight++;
            link->send(link, peer->rank, LANE_PACKET, packet->words, packet->length,
                       (struct completion){ packet_sent, packet });
            sent = true;
        }
    }
    return sent;
}
