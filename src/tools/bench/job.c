#include "tools/bench/job.h"

#include <errno.h>
#include <time.h>

#include "link/mpi_check.h"
#include "tools/bench/crowding.h"
#include "util/log.h"

struct job job;

void job_start(void)
{
    int level;

    CHECK_MPI(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    mpi_adopt_log();
    if (level < MPI_THREAD_MULTIPLE)
        log_fatal("the benchmarks need MPI_THREAD_MULTIPLE, which this MPI does not offer");
    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &job.rank));
    CHECK_MPI(MPI_Comm_size(MPI_COMM_WORLD, &job.ranks));
    if (ramify_clock_create(MPI_COMM_WORLD, NULL, NULL, &job.clock) != RAMIFY_OK)
        log_fatal("cannot synchronise the clocks");
}

void job_stop(void)
{
    ramify_clock_free(job.clock);
    CHECK_MPI(MPI_Finalize());
}

double job_now(void)
{
    return ramify_clock_local_to_global(job.clock, ramify_clock_local_time(job.clock));
}

void job_sleep(double seconds)
{
    struct timespec left = { .tv_sec = (time_t)seconds };

    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (seconds > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

/* The clocks sleep by themselves when a wait is long; sooner, it would cost them precision. */
void job_synchronise(void)
{
    crowding_exempt(true);
    ramify_clock_synchronize(job.clock);
    crowding_exempt(false);
}

double job_start_together(void)
{
    double instant;

    crowding_exempt(true);
    ramify_clock_barrier(job.clock, &instant, NULL);
    crowding_exempt(false);
    return instant;
}

double job_largest(double value)
{
    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    return value;
}
