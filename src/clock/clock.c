/* The entries of ramify/clock.h. */
#include <math.h>
#include <stdlib.h>

#include "clock/state.h"
#include "clock/wait.h"
#include "link/mpi_check.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"

static double monotonic_time(void *unused)
{
    (void)unused;
    return (double)monotonic_nanoseconds() / SECOND;
}

static ramify_status check_collective(const char *function, const ramify_clock *clock)
{
    if (clock == NULL)
        return REFUSE("%s: the clock is NULL", function);
    return mpi_is_running() ? RAMIFY_OK : REFUSE("%s: MPI is not running", function);
}

static ramify_status check_query(const char *function, const ramify_clock *clock, int rank,
                                 const void *result)
{
    if (clock == NULL)
        return REFUSE("%s: the clock is NULL", function);
    if (result == NULL)
        return REFUSE("%s: the place for the result is NULL", function);
    if (rank < 0 || rank >= clock->ranks)
        return REFUSE("%s: rank %d is out of range: the clock has %d", function, rank,
                      clock->ranks);
    return RAMIFY_OK;
}

ramify_status ramify_clock_create(MPI_Comm comm, ramify_time_source source, void *argument,
                                  ramify_clock **clock)
{
    MPI_Request request;

    if (clock == NULL)
        return REFUSE("%s: the place for the clock is NULL", __func__);

    ramify_status status = mpi_check_communicator(__func__, comm);

    if (status != RAMIFY_OK)
        return status;

    ramify_clock *created = allocate_zeroed(1, sizeof(*created));

    created->source = source != NULL ? source : monotonic_time;
    created->argument = argument;
    CHECK_MPI(MPI_Comm_idup(comm, &created->comm, &request));
    wait_for_request(&request);
    CHECK_MPI(MPI_Comm_rank(created->comm, &created->rank));
    CHECK_MPI(MPI_Comm_size(created->comm, &created->ranks));
    created->fits = allocate_zeroed((size_t)created->ranks, sizeof(*created->fits));
    clock_measure_first(created);
    *clock = created;
    return ramify_clock_barrier(created, NULL, NULL); /* to learn how long an agreement takes */
}

void ramify_clock_free(ramify_clock *clock)
{
    if (clock == NULL)
        return;
    if (mpi_is_running())
        CHECK_MPI(MPI_Comm_free(&clock->comm));
    free(clock->fits);
    free(clock);
}

ramify_status ramify_clock_synchronize(ramify_clock *clock)
{
    ramify_status status = check_collective(__func__, clock);

    if (status == RAMIFY_OK)
        clock_measure_again(clock);
    return status;
}

ramify_status ramify_clock_barrier(ramify_clock *clock, double *instant, double *slack)
{
    ramify_status status = check_collective(__func__, clock);
    double unwanted[2];

    if (status == RAMIFY_OK)
        clock_release_together(clock, instant != NULL ? instant : &unwanted[0],
                               slack != NULL ? slack : &unwanted[1]);
    return status;
}

double ramify_clock_local_time(const ramify_clock *clock)
{
    return clock != NULL ? clock_local_time(clock) : NAN;
}

double ramify_clock_origin(const ramify_clock *clock)
{
    return ramify_clock_global_to_local(clock, 0);
}

double ramify_clock_local_to_global(const ramify_clock *clock, double local)
{
    return clock != NULL ? clock_to_global(clock, local) : NAN;
}

double ramify_clock_global_to_local(const ramify_clock *clock, double global)
{
    return clock != NULL ? fit_to_local(clock->fits[clock->rank], global) : NAN;
}

ramify_status ramify_clock_remote_to_global(const ramify_clock *clock, int rank, double remote,
                                            double *global)
{
    ramify_status status = check_query(__func__, clock, rank, global);

    if (status == RAMIFY_OK)
        *global = fit_to_reference(clock->fits[rank], remote);
    return status;
}

ramify_status ramify_clock_get_estimate(const ramify_clock *clock, int rank,
                                        ramify_clock_estimate *estimate)
{
    ramify_status status = check_query(__func__, clock, rank, estimate);

    if (status != RAMIFY_OK)
        return status;

    struct fit fit = clock->fits[rank];

    *estimate = (ramify_clock_estimate){
        .time = fit.reference,
        .offset = fit.local - clock->fits[0].local,
        .skew = fit.skew,
        .offset_uncertainty = fit.uncertainty,
        .skew_uncertainty = clock->knows_skew ? fit.skew_uncertainty : INFINITY,
    };
    return RAMIFY_OK;
}
