#include "link/mpi_link.h"

#include <stdlib.h>

#include "link/mpi_check.h"
#include "link/packet_probe.h"
#include "link/packet_ring.h"
#include "util/memory.h"
#include "util/monotonic.h"

/* A flood of packets must not keep completions waiting. */
enum {
    PROBES_IN_A_ROW = 32
};

/* Every MPI has the tags up to 32,767. */
enum {
    DIRECT_TAGS = 32767 - LINK_FIRST_DIRECT_TAG
};

struct mpi_link {
    struct link link;
    MPI_Comm comm;
    int packet_tag; /* the tags of segments follow it */
    struct mpi_requests requests, direct_requests;

    /* One or the other. */
    struct packet_ring *ring;
    struct packet_probe *probe;
};

static struct mpi_link *self_of(struct link *link)
{
    return CONTAINER_OF(link, struct mpi_link, link);
}

static int count_of(struct span span)
{
    return span.type != NULL ? 1 : (int)span.length;
}

static MPI_Datatype type_of(struct span span)
{
    return span.type != NULL ? *(const MPI_Datatype *)span.type : MPI_BYTE;
}

static MPI_Request *add_segment(struct mpi_link *self, unsigned tag, struct completion done)
{
    return mpi_requests_add(tag < LINK_FIRST_DIRECT_TAG ? &self->requests : &self->direct_requests,
                            done);
}

static void send_packet(struct link *link, int peer, const void *bytes, size_t length,
                        struct completion done)
{
    struct mpi_link *self = self_of(link);

    CHECK_MPI(MPI_Isend(bytes, (int)length, MPI_BYTE, peer, self->packet_tag, self->comm,
                        mpi_requests_add(&self->requests, done)));
}

static void send_segment(struct link *link, int peer, unsigned tag, struct span span,
                         struct completion done)
{
    struct mpi_link *self = self_of(link);

    CHECK_MPI(MPI_Isend(span.bytes, count_of(span), type_of(span), peer,
                        self->packet_tag + 1 + (int)tag, self->comm, add_segment(self, tag, done)));
}

static void receive_segment(struct link *link, int peer, unsigned tag, struct span span,
                            struct completion done)
{
    struct mpi_link *self = self_of(link);

    CHECK_MPI(MPI_Irecv(span.bytes, count_of(span), type_of(span), peer,
                        self->packet_tag + 1 + (int)tag, self->comm, add_segment(self, tag, done)));
}

void mpi_link_copy(MPI_Comm comm, int rank, struct span to, struct span from)
{
    static const int tag = 1 + LINK_MOST_TAGS;

    CHECK_MPI(MPI_Sendrecv(from.bytes, count_of(from), type_of(from), rank, tag, to.bytes,
                           count_of(to), type_of(to), rank, tag, comm, MPI_STATUS_IGNORE));
}

static void recall(struct link *link, const void *argument, struct completion recalled)
{
    mpi_requests_recall(&self_of(link)->requests, argument, recalled);
}

/* A test that finds nothing makes MPI read the network, and only the next one sees what came. */
static bool poll_ring(struct link *link, packet_handler *handler, void *argument)
{
    for (int test = 0; test < 2; test++)
        if (packet_ring_poll(self_of(link)->ring, handler, argument))
            return true;
    return false;
}

static bool poll_probe(struct link *link, packet_handler *handler, void *argument)
{
    struct mpi_link *self = self_of(link);
    int packets = 0;

    while (packets < PROBES_IN_A_ROW && packet_probe_poll(self->probe, handler, argument))
        packets++;
    return mpi_requests_poll(&self->requests) || packets > 0;
}

static bool poll_direct(struct link *link)
{
    return mpi_requests_poll(&self_of(link)->direct_requests);
}

static bool is_receiving_packet(const struct link *link)
{
    const struct packet_probe *probe = CONTAINER_OF(link, const struct mpi_link, link)->probe;

    return probe != NULL && packet_probe_is_receiving(probe);
}

static double now(const struct link *link)
{
    (void)link;
    return (double)monotonic_nanoseconds() * 1e-9;
}

static void destroy(struct link *link)
{
    struct mpi_link *self = self_of(link);

    if (self->ring != NULL)
        packet_ring_destroy(self->ring);
    else
        packet_probe_destroy(self->probe);
    mpi_requests_destroy(&self->requests);
    mpi_requests_destroy(&self->direct_requests);
    free(self);
}

static struct mpi_link *create(MPI_Comm comm, int first_tag, unsigned segment_tags)
{
    struct mpi_link *self = allocate(sizeof(*self));
    int inter;

    *self = (struct mpi_link){
        .link = { .tags = segment_tags,
                  .send_packet = send_packet,
                  .send = send_segment,
                  .receive = receive_segment,
                  .recall = recall,
                  .is_receiving_packet = is_receiving_packet,
                  .now = now,
                  .destroy = destroy,
                  .direct_tags = first_tag == 0 ? DIRECT_TAGS : 0,
                  .poll_direct = poll_direct },
        .comm = comm,
        .packet_tag = first_tag,
    };
    CHECK_MPI(MPI_Comm_test_inter(comm, &inter));
    CHECK_MPI(MPI_Comm_rank(comm, &self->link.rank));
    if (inter)
        CHECK_MPI(MPI_Comm_remote_size(comm, &self->link.size));
    else
        CHECK_MPI(MPI_Comm_size(comm, &self->link.size));
    return self;
}

struct link *mpi_link_create(MPI_Comm comm)
{
    struct mpi_link *self = create(comm, 0, LINK_MOST_TAGS);

    self->ring = packet_ring_create(comm, self->packet_tag, &self->requests);
    self->link.poll = poll_ring;
    return &self->link;
}

struct link *mpi_link_create_shared(MPI_Comm comm, int first_tag)
{
    struct mpi_link *self = create(comm, first_tag, 1);

    self->probe = packet_probe_create(comm, first_tag);
    self->link.poll = poll_probe;
    return &self->link;
}

struct link *mpi_link_create_borrowed(MPI_Comm comm, int first_tag_from_top)
{
    int *highest_tag, found;

    CHECK_MPI(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &highest_tag, &found));
    return mpi_link_create_shared(comm, *highest_tag - first_tag_from_top);
}
