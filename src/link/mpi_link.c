#include "link/mpi_link.h"

#include <stdlib.h>

#include "link/mpi_check.h"
#include "link/mpi_requests.h"
#include "util/memory.h"
#include "util/monotonic.h"

/* A flood of packets must not keep completions waiting. */
enum {
    PACKETS_IN_A_ROW = 32
};

struct mpi_link {
    struct link link;
    MPI_Comm comm;
    int first_tag;
    struct mpi_requests transfers;
    int packet_credit; /* packets that may be taken before the transfers are looked at */

    /* Packets are taken one at a time, which keeps them in order. */
    struct {
        MPI_Request request;
        int peer, length, capacity;
        void *bytes;
    } packet;
};

static void send_bytes(struct link *link, int peer, enum lane lane, const void *bytes,
                       size_t length, bool confirm, struct completion done)
{
    struct mpi_link *self = CONTAINER_OF(link, struct mpi_link, link);
    MPI_Request *request = mpi_requests_add(&self->transfers, done);
    int tag = self->first_tag + (int)lane;

    if (confirm)
        CHECK_MPI(MPI_Issend(bytes, (int)length, MPI_BYTE, peer, tag, self->comm, request));
    else
        CHECK_MPI(MPI_Isend(bytes, (int)length, MPI_BYTE, peer, tag, self->comm, request));
}

static void receive_chunk(struct link *link, int peer, void *bytes, size_t length,
                          struct completion done)
{
    struct mpi_link *self = CONTAINER_OF(link, struct mpi_link, link);

    self->packet_credit = 0; /* the chunk is likely to be here already */
    CHECK_MPI(MPI_Irecv(bytes, (int)length, MPI_BYTE, peer, self->first_tag + LANE_CHUNK,
                        self->comm, mpi_requests_add(&self->transfers, done)));
}

static bool is_receiving_packet(const struct link *link)
{
    return CONTAINER_OF(link, const struct mpi_link, link)->packet.request != MPI_REQUEST_NULL;
}

static bool start_packet(struct mpi_link *self)
{
    MPI_Message message;
    MPI_Status status;
    int found;

    CHECK_MPI(MPI_Improbe(MPI_ANY_SOURCE, self->first_tag + LANE_PACKET, self->comm, &found,
                          &message, &status));
    if (!found)
        return false;
    self->packet.peer = status.MPI_SOURCE;
    log_set_peer(self->packet.peer);
    CHECK_MPI(MPI_Get_count(&status, MPI_BYTE, &self->packet.length));
    if (self->packet.length > self->packet.capacity) {
        self->packet.capacity = self->packet.length;
        self->packet.bytes = reallocate(self->packet.bytes, (size_t)self->packet.capacity, 1);
    }
    CHECK_MPI(MPI_Imrecv(self->packet.bytes, self->packet.length, MPI_BYTE, &message,
                         &self->packet.request));
    return true;
}

static bool take_packet(struct mpi_link *self)
{
    int whole = 0;

    if (!is_receiving_packet(&self->link) && !start_packet(self))
        return false;
    log_set_peer(self->packet.peer);
    CHECK_MPI(MPI_Test(&self->packet.request, &whole, MPI_STATUS_IGNORE));
    return whole;
}

static bool poll_once(struct mpi_link *self, packet_handler *handler, void *argument)
{
    if (self->packet_credit == 0) {
        self->packet_credit = PACKETS_IN_A_ROW;
        return mpi_requests_poll(&self->transfers);
    }
    if (!take_packet(self)) {
        self->packet_credit = 0;
        return false;
    }
    self->packet_credit--;
    handler(argument, self->packet.peer, self->packet.bytes, (size_t)self->packet.length);
    return true;
}

/* A query that finds nothing may yield the core, so return at the first that finds something. */
static bool poll_link(struct link *link, packet_handler *handler, void *argument)
{
    struct mpi_link *self = CONTAINER_OF(link, struct mpi_link, link);

    for (int query = 0; query < 2; query++)
        if (poll_once(self, handler, argument))
            return true;
    return false;
}

static double now(const struct link *link)
{
    (void)link;
    return (double)monotonic_nanoseconds() * 1e-9;
}

static void destroy(struct link *link)
{
    struct mpi_link *self = CONTAINER_OF(link, struct mpi_link, link);

    mpi_requests_destroy(&self->transfers);
    free(self->packet.bytes);
    free(self);
}

struct link *mpi_link_create(MPI_Comm comm, int first_tag)
{
    struct mpi_link *self = allocate(sizeof(*self));
    int inter;

    *self = (struct mpi_link){
        .link = { .send = send_bytes,
                  .receive_chunk = receive_chunk,
                  .poll = poll_link,
                  .is_receiving_packet = is_receiving_packet,
                  .now = now,
                  .destroy = destroy },
        .comm = comm,
        .first_tag = first_tag,
        .packet.request = MPI_REQUEST_NULL,
    };
    CHECK_MPI(MPI_Comm_test_inter(comm, &inter));
    CHECK_MPI(MPI_Comm_rank(comm, &self->link.rank));
    if (inter)
        CHECK_MPI(MPI_Comm_remote_size(comm, &self->link.size));
    else
        CHECK_MPI(MPI_Comm_size(comm, &self->link.size));
    return &self->link;
}
