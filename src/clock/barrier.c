/* The instant is the last rank's arrival, plus enough time for all to hear of it. */
#include "clock/state.h"
#include "clock/wait.h"
#include "link/mpi_check.h"

enum {
    ARRIVAL,
    LEAD,
    TERMS
};

static const double min_lead = 20e-6;

static double global_time(const ramify_clock *clock)
{
    return clock_to_global(clock, clock_local_time(clock));
}

static double larger(double first, double second)
{
    return first > second ? first : second;
}

void clock_release_together(ramify_clock *clock, double *instant, double *slack)
{
    double terms[TERMS] = {
        [ARRIVAL] = global_time(clock), [LEAD] = larger(clock->lead, min_lead)
    };
    MPI_Request request;

    CHECK_MPI(
        MPI_Iallreduce(MPI_IN_PLACE, terms, TERMS, MPI_DOUBLE, MPI_MAX, clock->comm, &request));
    wait_for_request(&request);

    double now = global_time(clock);

    *instant = terms[ARRIVAL] + terms[LEAD];
    *slack = *instant - now;
    /* Twice what it took, and one slow agreement is forgotten by halves. */
    clock->lead = larger(2 * (now - terms[ARRIVAL]), terms[LEAD] / 2);
    while (now < *instant) {
        wait_part_of(*instant - now);
        now = global_time(clock);
    }
}
