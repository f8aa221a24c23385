/* Each rank measures itself against its parent in a binomial tree, and all compose the results. */
#include <math.h>

#include "clock/state.h"
#include "clock/wait.h"
#include "link/mpi_check.h"

enum {
    MIN_TRIPS = 8,
    MAX_TRIPS = 100,
    TAG = 0
};

/* Where round trips are slow, stop after this many seconds. */
static const double patience = 0.01;

static int parent_of(int rank)
{
    int bit = 1;

    while (bit <= rank / 2)
        bit *= 2;
    return rank - bit;
}

static void send_number(const ramify_clock *clock, int peer, double number)
{
    MPI_Request request;

    CHECK_MPI(MPI_Isend(&number, 1, MPI_DOUBLE, peer, TAG, clock->comm, &request));
    wait_for_request(&request);
}

static double receive_number(const ramify_clock *clock, int peer)
{
    MPI_Request request;
    double number;

    CHECK_MPI(MPI_Irecv(&number, 1, MPI_DOUBLE, peer, TAG, clock->comm, &request));
    wait_for_request(&request);
    return number;
}

/* The shortest round trip leaves the least doubt about when the parent read its clock. */
static struct fit question_parent(const ramify_clock *clock)
{
    int parent = parent_of(clock->rank);
    struct fit best = { .uncertainty = INFINITY };
    double deadline = 0;

    for (int trip = 0; trip < MAX_TRIPS; trip++) {
        double sent = clock_local_time(clock);

        send_number(clock, parent, true);

        double answer = receive_number(clock, parent), received = clock_local_time(clock);
        struct fit fit = fit_round_trip(sent, answer, received);

        if (fit.uncertainty < best.uncertainty)
            best = fit;
        if (trip == 0) /* which includes the wait for this rank's turn */
            deadline = received + patience;
        if (trip >= MIN_TRIPS && received > deadline)
            break;
    }
    send_number(clock, parent, false);
    return best;
}

static void answer_children(const ramify_clock *clock)
{
    for (long long bit = 1; clock->rank + bit < clock->ranks; bit *= 2) {
        int child = (int)(clock->rank + bit);

        if (bit > clock->rank)
            while (receive_number(clock, child) != 0)
                send_number(clock, child, clock_local_time(clock));
    }
}

static void share(ramify_clock *clock, struct fit own)
{
    int doubles = sizeof(own) / sizeof(double);
    MPI_Request request;

    CHECK_MPI(MPI_Iallgather(&own, doubles, MPI_DOUBLE, clock->fits, doubles, MPI_DOUBLE,
                             clock->comm, &request));
    wait_for_request(&request);
    for (int rank = 1; rank < clock->ranks; rank++)
        clock->fits[rank] = fit_compose(clock->fits[rank], clock->fits[parent_of(rank)]);
}

static struct fit measure(const ramify_clock *clock)
{
    struct fit own = { 0 };

    if (clock->rank != 0)
        own = question_parent(clock);
    answer_children(clock);
    if (clock->rank == 0)
        own.local = clock_local_time(clock);
    return own;
}

void clock_measure_first(ramify_clock *clock)
{
    clock->first = measure(clock);
    share(clock, clock->first);
}

void clock_measure_again(ramify_clock *clock)
{
    struct fit own = measure(clock);

    if (clock->rank == 0)
        own.reference = own.local - clock->first.local;
    else
        own = fit_skew(clock->first, own);
    share(clock, own);
    clock->knows_skew = true;
}
