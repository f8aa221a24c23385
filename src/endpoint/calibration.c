#include "endpoint/calibration.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "link/mpi_check.h"
#include "util/memory.h"

enum {
    /* The best pair counts, so one slow host misleads nobody. More would only load the network. */
    MOST_PAIRS = 3,
    TRIPS = 16,

    /* Shapers and buffers let less than the first through at any speed. */
    FIRST_SIZE = 256 << 10,
    LARGEST_SIZE = 4 << 20,
    FEWEST_TRANSFERS = 2,
    MOST_TRANSFERS = 8,

    TAG_MORE = 0,
    TAG_END = 1,
    NO_PARTNER = -1,
};

/* Transfers that have lasted this many seconds were not held up by a time slice or two. */
static const double long_enough = 0.1;

/* The first ranks of neighbouring hosts. */
static int find_partner(const int hosts[], int size, int self)
{
    int leaders[2 * MOST_PAIRS], count = 0;

    for (int rank = 0; rank < size && count < 2 * MOST_PAIRS; rank++)
        if (hosts[rank] == rank)
            leaders[count++] = rank;
    for (int i = 0; i < count; i++)
        if (leaders[i] == self && (i ^ 1) < count)
            return leaders[i ^ 1];
    return NO_PARTNER;
}

static double time_transfer(MPI_Comm comm, int partner, const void *bytes, int size)
{
    double start = MPI_Wtime();

    CHECK_MPI(MPI_Send(bytes, size, MPI_BYTE, partner, TAG_MORE, comm));
    CHECK_MPI(MPI_Recv(NULL, 0, MPI_BYTE, partner, TAG_MORE, comm, MPI_STATUS_IGNORE));
    return fmax(MPI_Wtime() - start, MPI_Wtick());
}

/* Noise only ever adds to a time, so the best of several is the link's own. */
static struct link_model measure(MPI_Comm comm, int partner, const void *bytes)
{
    struct link_model model = { .latency = INFINITY };
    double spent = 0;
    int size = FIRST_SIZE;

    for (int i = 0; i < TRIPS; i++)
        model.latency = fmin(model.latency, time_transfer(comm, partner, bytes, 0) / 2);
    for (int i = 0; i < FEWEST_TRANSFERS || (i < MOST_TRANSFERS && spent < long_enough); i++) {
        double seconds = time_transfer(comm, partner, bytes, size);

        model.bandwidth = fmax(model.bandwidth, size / seconds);
        spent += seconds;
        size = size < LARGEST_SIZE ? 2 * size : size;
    }
    CHECK_MPI(MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_END, comm));
    return model;
}

static void answer(MPI_Comm comm, int partner, void *bytes)
{
    for (;;) {
        MPI_Status status;

        CHECK_MPI(MPI_Recv(bytes, LARGEST_SIZE, MPI_BYTE, partner, MPI_ANY_TAG, comm, &status));
        if (status.MPI_TAG == TAG_END)
            return;
        CHECK_MPI(MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_MORE, comm));
    }
}

static bool is_wanted(MPI_Comm comm, const int hosts[], int size, struct link_model fixed)
{
    int is_open = fixed.latency == 0 || fixed.bandwidth == 0;

    if (find_partner(hosts, size, 0) == NO_PARTNER)
        return false;
    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &is_open, 1, MPI_INT, MPI_LOR, comm));
    return is_open;
}

/* Ranks that spun here would take the cores of those that measure, where cores are shared. */
static void take_greatest(MPI_Comm comm, double values[], int count)
{
    static const struct timespec nap = { .tv_nsec = 1000000 };
    MPI_Request request;
    int is_done = false;

    CHECK_MPI(MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, comm, &request));
    while (!is_done) {
        nanosleep(&nap, NULL);
        CHECK_MPI(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
    }
}

struct link_model calibrate_network(MPI_Comm comm, const int hosts[], struct link_model fixed)
{
    struct link_model own = { .latency = INFINITY };
    int rank, size;

    CHECK_MPI(MPI_Comm_rank(comm, &rank));
    CHECK_MPI(MPI_Comm_size(comm, &size));
    if (!is_wanted(comm, hosts, size, fixed))
        return (struct link_model){ 0 };

    int partner = find_partner(hosts, size, rank);

    if (partner != NO_PARTNER) {
        void *bytes = allocate_zeroed(LARGEST_SIZE, 1);

        if (rank < partner)
            own = measure(comm, partner, bytes);
        else
            answer(comm, partner, bytes);
        free(bytes);
    }

    double best[] = { -own.latency, own.bandwidth };

    take_greatest(comm, best, 2);
    return (struct link_model){ -best[0], best[1] };
}
