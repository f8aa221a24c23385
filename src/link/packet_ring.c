#include "link/packet_ring.h"

#include <stdint.h>
#include <stdlib.h>

#include "link/mpi_check.h"
#include "util/memory.h"

enum {
    SLOTS = 8
};

struct slot {
    struct packet_ring *ring;
    bool is_full;
    int peer, length;
    uint64_t words[LINK_PACKET_SIZE / sizeof(uint64_t)];
};

struct packet_ring {
    MPI_Comm comm;
    int tag;
    struct mpi_requests *requests;
    uint64_t posted, taken;
    struct slot slots[SLOTS];
};

struct packet_ring *packet_ring_create(MPI_Comm comm, int tag, struct mpi_requests *requests)
{
    struct packet_ring *ring = allocate_zeroed(1, sizeof(*ring));

    ring->comm = comm;
    ring->tag = tag;
    ring->requests = requests;
    return ring;
}

static void fill(void *argument)
{
    struct slot *slot = argument;
    MPI_Status *status = slot->ring->requests->status;

    slot->is_full = true;
    slot->peer = status->MPI_SOURCE;
    log_set_peer(slot->peer);
    CHECK_MPI(MPI_Get_count(status, MPI_BYTE, &slot->length));
}

static void post_receives(struct packet_ring *ring)
{
    for (; ring->posted < ring->taken + SLOTS; ring->posted++) {
        struct slot *slot = &ring->slots[ring->posted % SLOTS];

        slot->ring = ring;
        log_clear_subject();
        CHECK_MPI(MPI_Irecv(slot->words, LINK_PACKET_SIZE, MPI_BYTE, MPI_ANY_SOURCE, ring->tag,
                            ring->comm,
                            mpi_requests_add(ring->requests, (struct completion){ fill, slot })));
    }
}

/* A slot is posted again only in the next poll, so that the reply to its packet leaves first. */
bool packet_ring_poll(struct packet_ring *ring, packet_handler *handler, void *argument)
{
    post_receives(ring);
    if (!mpi_requests_poll(ring->requests))
        return false;
    for (struct slot *slot; (slot = &ring->slots[ring->taken % SLOTS])->is_full; ring->taken++) {
        slot->is_full = false;
        handler(argument, slot->peer, slot->words, (size_t)slot->length);
    }
    return true;
}

void packet_ring_destroy(struct packet_ring *ring)
{
    mpi_requests_cancel(ring->requests);
    free(ring);
}
