#include "clock/sync_clocks/mpi_sync_clocks.h"

#include <stdlib.h>

#include <ramify/clock.h>

#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"

static const double microseconds_a_second = 1e6;

struct mpi_sync_clocks {
    ramify_clock *clock;
    double origin; /* the clock's own moves at each synchronisation */
};

static void require(ramify_status status, const char *function)
{
    if (status != RAMIFY_OK)
        log_fatal("%s cannot go on", function);
}

static mpi_sync_clocks_t checked(mpi_sync_clocks_t clocks, const char *function)
{
    if (clocks == NULL)
        log_fatal("%s: the clocks are NULL", function);
    return clocks;
}

sync_clocks_generic_tick_t mpi_sync_clocks_read_tick(void)
{
    return (double)monotonic_nanoseconds() / MICROSECOND;
}

mpi_sync_clocks_t mpi_sync_clocks_init(MPI_Comm comm)
{
    mpi_sync_clocks_t clocks = allocate(sizeof(*clocks));

    require(ramify_clock_create(comm, NULL, NULL, &clocks->clock), __func__);
    clocks->origin = ramify_clock_origin(clocks->clock) * microseconds_a_second;
    return clocks;
}

void mpi_sync_clocks_shutdown(mpi_sync_clocks_t clocks)
{
    if (clocks != NULL)
        ramify_clock_free(clocks->clock);
    free(clocks);
}

void mpi_sync_clocks_synchronize(mpi_sync_clocks_t clocks)
{
    require(ramify_clock_synchronize(checked(clocks, __func__)->clock), __func__);
}

double mpi_sync_clocks_barrier(mpi_sync_clocks_t clocks, double *instant)
{
    double global, slack;

    require(ramify_clock_barrier(checked(clocks, __func__)->clock, &global, &slack), __func__);
    if (instant != NULL)
        *instant = ramify_clock_global_to_local(clocks->clock, global) * microseconds_a_second -
                   clocks->origin;
    return slack * microseconds_a_second;
}

double mpi_sync_clocks_get_time_usec(mpi_sync_clocks_t clocks)
{
    return mpi_sync_clocks_read_tick() - checked(clocks, __func__)->origin;
}

double mpi_sync_clocks_get_time_origin_usec(mpi_sync_clocks_t clocks)
{
    return checked(clocks, __func__)->origin;
}
