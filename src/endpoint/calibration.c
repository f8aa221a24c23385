#include "endpoint/calibration.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "link/mpi_check.h"
#include "schedule/plan.h"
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

    SEGMENTS = FIRST_SIZE / PLAN_MEASURED_SEGMENT,
    TRIALS = 3,

    TAG_MORE = 0,
    TAG_END = 1,
    TAG_SEGMENTS = 2,
    TAG_SEGMENT = 3,
    NO_PARTNER = -1,
};

/* A time is divided by, and a cost of zero stands for none known. */
static const double shortest_time = 1e-9;

/* Transfers that have lasted this many seconds were not held up by a time slice or two. */
static const double long_enough = 0.1;

/* Each host's first rank, in the order of the switches if there are any. */
struct leaders {
    int *ranks, count;
};

static struct leaders list_leaders(const int hosts[], const struct fabric *fabric, int size)
{
    struct leaders leaders = { allocate((size_t)size * sizeof(int)), 0 };

    for (int rank = 0; rank < size; rank++)
        leaders.ranks[fabric != NULL ? fabric->sites[rank].place : rank] = rank;
    for (int place = 0; place < size; place++)
        if (hosts[leaders.ranks[place]] == leaders.ranks[place])
            leaders.ranks[leaders.count++] = leaders.ranks[place];
    return leaders;
}

static int find_neighbour(struct leaders leaders, int self)
{
    for (int i = 0; i < leaders.count && i < 2 * MOST_PAIRS; i++)
        if (leaders.ranks[i] == self && (i ^ 1) < leaders.count)
            return leaders.ranks[i ^ 1];
    return NO_PARTNER;
}

static int end_of_switch(struct leaders leaders, const struct fabric *fabric, int first)
{
    int end = first;

    while (end < leaders.count &&
           fabric->sites[leaders.ranks[end]].leaf == fabric->sites[leaders.ranks[first]].leaf)
        end++;
    return end;
}

/* Pairs the hosts of the two neighbouring switches that give the most pairs. */
static int find_opposite(struct leaders leaders, const struct fabric *fabric, int self)
{
    int most = 0, left = 0, right = 0;

    for (int first = 0, second; (second = end_of_switch(leaders, fabric, first)) < leaders.count;
         first = second) {
        int pairs = (int)fmin(second - first, end_of_switch(leaders, fabric, second) - second);

        if (pairs > most)
            most = pairs, left = first, right = second;
    }
    for (int i = 0; i < most; i++) {
        if (leaders.ranks[left + i] == self)
            return leaders.ranks[right + i];
        if (leaders.ranks[right + i] == self)
            return leaders.ranks[left + i];
    }
    return NO_PARTNER;
}

static double time_transfer(MPI_Comm comm, int partner, const void *bytes, int size)
{
    double start = MPI_Wtime();

    CHECK_MPI(MPI_Send(bytes, size, MPI_BYTE, partner, TAG_MORE, comm));
    CHECK_MPI(MPI_Recv(NULL, 0, MPI_BYTE, partner, TAG_MORE, comm, MPI_STATUS_IGNORE));
    return fmax(MPI_Wtime() - start, shortest_time);
}

static double time_segments(MPI_Comm comm, int partner, const char *bytes)
{
    MPI_Request requests[SEGMENTS];
    double start = MPI_Wtime();

    CHECK_MPI(MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_SEGMENTS, comm));
    for (int i = 0; i < SEGMENTS; i++)
        CHECK_MPI(MPI_Isend(bytes + (size_t)i * PLAN_MEASURED_SEGMENT, PLAN_MEASURED_SEGMENT,
                            MPI_BYTE, partner, TAG_SEGMENT, comm, &requests[i]));
    for (int i = 0; i < SEGMENTS; i++)
        CHECK_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    CHECK_MPI(MPI_Recv(NULL, 0, MPI_BYTE, partner, TAG_MORE, comm, MPI_STATUS_IGNORE));
    return MPI_Wtime() - start;
}

static void take_segments(MPI_Comm comm, int partner, char *bytes)
{
    MPI_Request requests[SEGMENTS];

    for (int i = 0; i < SEGMENTS; i++)
        CHECK_MPI(MPI_Irecv(bytes + (size_t)i * PLAN_MEASURED_SEGMENT, PLAN_MEASURED_SEGMENT,
                            MPI_BYTE, partner, TAG_SEGMENT, comm, &requests[i]));
    for (int i = 0; i < SEGMENTS; i++)
        CHECK_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
}

/* What a segment adds to the time of its bytes and of three hops: the notice, the data and the
 * answer. Over TCP that is a call into the kernel, and where a card moves the bytes, next to
 * nothing. */
static double measure_segment_cost(MPI_Comm comm, int partner, const void *bytes,
                                   struct link_model model)
{
    double best = INFINITY;

    for (int i = 0; i < TRIALS; i++)
        best = fmin(best, time_segments(comm, partner, bytes));
    return fmax((best - FIRST_SIZE / model.bandwidth - 3 * model.latency) / SEGMENTS,
                shortest_time);
}

/* Noise only ever adds to a time, so the best of several is the link's own. */
static struct calibration measure(MPI_Comm comm, int partner, const void *bytes)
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

    /* On a slow link it would take long, and could not matter. */
    double cost =
        spent < long_enough ? measure_segment_cost(comm, partner, bytes, model) : INFINITY;

    CHECK_MPI(MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_END, comm));
    return (struct calibration){ model, cost };
}

static void answer(MPI_Comm comm, int partner, void *bytes)
{
    for (;;) {
        MPI_Status status;

        CHECK_MPI(MPI_Recv(bytes, LARGEST_SIZE, MPI_BYTE, partner, MPI_ANY_TAG, comm, &status));
        if (status.MPI_TAG == TAG_END)
            return;
        if (status.MPI_TAG == TAG_SEGMENTS)
            take_segments(comm, partner, bytes);
        CHECK_MPI(MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_MORE, comm));
    }
}

static bool is_wanted(MPI_Comm comm, struct leaders leaders, struct link_model fixed)
{
    int is_open = fixed.latency == 0 || fixed.bandwidth == 0;

    if (leaders.count < 2)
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

static struct calibration measure_links(MPI_Comm comm, int rank, int partner, void *bytes)
{
    struct calibration own = { .network.latency = INFINITY, .segment_cost = INFINITY };

    if (rank < partner)
        own = measure(comm, partner, bytes);
    else if (partner != NO_PARTNER)
        answer(comm, partner, bytes);

    double best[] = { -own.network.latency, own.network.bandwidth, -own.segment_cost };

    take_greatest(comm, best, 3);
    return (struct calibration){ { -best[0], best[1] }, isinf(best[2]) ? 0 : -best[2] };
}

/* All pairs send at once, for as long as a transfer at the links' rate is worth timing. The slowest
 * counts, since one that starts late or ends early has the uplink to itself. */
static double measure_uplinks(MPI_Comm comm, const struct fabric *fabric, int rank, int partner,
                              void *bytes, struct link_model link)
{
    int size = (int)fmax(fmin(link.bandwidth * long_enough / TRIALS, LARGEST_SIZE), FIRST_SIZE);
    bool sends = partner != NO_PARTNER && fabric->sites[rank].place < fabric->sites[partner].place;
    double seconds = 0;

    if (partner != NO_PARTNER) /* this opens the connection */
        CHECK_MPI(MPI_Sendrecv(NULL, 0, MPI_BYTE, partner, TAG_MORE, NULL, 0, MPI_BYTE, partner,
                               TAG_MORE, comm, MPI_STATUS_IGNORE));
    CHECK_MPI(MPI_Barrier(comm));
    if (sends) {
        seconds = time_transfer(comm, partner, bytes, size);
        CHECK_MPI(MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_END, comm));
    } else if (partner != NO_PARTNER) {
        answer(comm, partner, bytes);
    }
    take_greatest(comm, &seconds, 1);
    return fmin(size / seconds / link.bandwidth, 1);
}

struct calibration calibrate_network(MPI_Comm comm, const int hosts[], struct fabric *fabric,
                                     struct link_model fixed)
{
    struct calibration result = { 0 };
    int rank, size;

    CHECK_MPI(MPI_Comm_rank(comm, &rank));
    CHECK_MPI(MPI_Comm_size(comm, &size));

    struct leaders leaders = list_leaders(hosts, fabric, size);

    if (is_wanted(comm, leaders, fixed)) {
        int neighbour = find_neighbour(leaders, rank);
        int opposite = fabric != NULL ? find_opposite(leaders, fabric, rank) : NO_PARTNER;
        bool takes_part = neighbour != NO_PARTNER || opposite != NO_PARTNER;
        void *bytes = takes_part ? allocate_zeroed(LARGEST_SIZE, 1) : NULL;

        result = measure_links(comm, rank, neighbour, bytes);
        if (fabric != NULL)
            fabric->uplink_share =
                measure_uplinks(comm, fabric, rank, opposite, bytes, result.network);
        free(bytes);
    }
    free(leaders.ranks);
    return result;
}
