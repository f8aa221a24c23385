#include "link/packet_probe.h"

#include <stdint.h>
#include <stdlib.h>

#include "link/mpi_check.h"
#include "util/log.h"
#include "util/memory.h"

struct packet_probe {
    MPI_Comm comm;
    int tag;
    MPI_Request request;
    int peer, length;
    uint64_t words[LINK_PACKET_SIZE / sizeof(uint64_t)];
};

struct packet_probe *packet_probe_create(MPI_Comm comm, int tag)
{
    struct packet_probe *probe = allocate(sizeof(*probe));

    *probe = (struct packet_probe){ .comm = comm, .tag = tag, .request = MPI_REQUEST_NULL };
    return probe;
}

bool packet_probe_is_receiving(const struct packet_probe *probe)
{
    return probe->request != MPI_REQUEST_NULL;
}

static bool start_packet(struct packet_probe *probe)
{
    MPI_Message message;
    MPI_Status status;
    int found;

    CHECK_MPI(MPI_Improbe(MPI_ANY_SOURCE, probe->tag, probe->comm, &found, &message, &status));
    if (!found)
        return false;
    probe->peer = status.MPI_SOURCE;
    log_set_peer(probe->peer);
    CHECK_MPI(MPI_Get_count(&status, MPI_BYTE, &probe->length));
    if (probe->length > LINK_PACKET_SIZE)
        log_fatal("rank %d sent %d bytes with MPI tag %d, which Ramify keeps for its packets",
                  probe->peer, probe->length, probe->tag);
    CHECK_MPI(MPI_Imrecv(probe->words, probe->length, MPI_BYTE, &message, &probe->request));
    return true;
}

bool packet_probe_poll(struct packet_probe *probe, packet_handler *handler, void *argument)
{
    int whole = 0;

    if (!packet_probe_is_receiving(probe) && !start_packet(probe))
        return false;
    log_set_peer(probe->peer);
    CHECK_MPI(MPI_Test(&probe->request, &whole, MPI_STATUS_IGNORE));
    if (whole)
        handler(argument, probe->peer, probe->words, (size_t)probe->length);
    return whole;
}

void packet_probe_destroy(struct packet_probe *probe)
{
    free(probe);
}
