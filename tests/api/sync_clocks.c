/* The mpi_sync_clocks interface. All ranks are on one host, so they read the same ticks. */
#include <mpi_sync_clocks.h>

#include "support/expect.h"

static double now(void)
{
    sync_clocks_generic_tick_t tick;

    sync_clocks_generic_get_tick(tick);
    return sync_clocks_generic_tick2usec(tick);
}

int main(int argc, char **argv)
{
    double instant, arrival, last_arrival;

    (void)argv;
    start_mpi(ANY_RANKS, MPI_THREAD_SINGLE);

    mpi_sync_clocks_t clocks = mpi_sync_clocks_init(argc > 1 ? MPI_COMM_NULL : MPI_COMM_WORLD);
    double origin = mpi_sync_clocks_get_time_origin_usec(clocks), before = now();

    nap(20);

    double time = origin + mpi_sync_clocks_get_time_usec(clocks);

    EXPECT(time >= before + 20000 && time <= now() + 1, "times are not microseconds on the ticks");
    mpi_sync_clocks_synchronize(clocks);
    EXPECT(mpi_sync_clocks_get_time_origin_usec(clocks) == origin, "the origin moved");

    nap(rank == ranks - 1 ? 50 : 0);
    arrival = now();

    double slack = mpi_sync_clocks_barrier(clocks, &instant), left = now();

    OK(MPI_Allreduce(&arrival, &last_arrival, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    EXPECT(left >= last_arrival, "it left the barrier before the last rank came");
    EXPECT(origin + instant > arrival && origin + instant <= left + 1, "the instant is elsewhere");
    EXPECT(origin + instant - slack >= arrival - 1 && origin + instant - slack <= left + 1,
           "the slack is not the time that was left");
    mpi_sync_clocks_barrier(clocks, NULL);
    mpi_sync_clocks_shutdown(clocks);
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
