/* Clocks with injected offsets and drifts. All ranks must be on one host, whose clock is the truth.
 */
#include <math.h>
#include <time.h>

#include <ramify.h>

#include "support/expect.h"

static const double rounding = 1e-8;

struct source {
    double offset, skew;
    unsigned stall; /* milliseconds before each reading */
};

static double epoch;

static double true_time(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9 - epoch;
}

static struct source source_of(int peer, double drift)
{
    double sign = peer % 2 == 0 ? 1 : -1;

    return (struct source){ .offset = 500 + sign * 1000 * peer, .skew = sign * drift * peer };
}

static double reading(struct source source, double time)
{
    return source.offset + time * (1 + source.skew);
}

static double read_source(void *argument)
{
    const struct source *source = argument;

    if (source->stall > 0)
        nap(source->stall);
    return reading(*source, true_time());
}

static double largest(double value)
{
    OK(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    return value;
}

/* The true time at global time 0. */
static double true_origin(const ramify_clock *clock)
{
    return largest(rank == 0 ? ramify_clock_origin(clock) - source_of(0, 0).offset : -INFINITY);
}

static void expect_near(const char *what, int peer, double value, double truth, double bound)
{
    EXPECT(fabs(value - truth) <= bound + rounding, "rank %d's %s is %.9f, not %.9f within %.9f",
           peer, what, value, truth, bound);
}

/* Returns the largest uncertainty of a skew. */
static double check_estimates(const ramify_clock *clock, double drift)
{
    double origin = true_origin(clock), now = true_time(), worst = 0;

    for (int peer = 0; peer < ranks; peer++) {
        struct source source = source_of(peer, drift);
        ramify_clock_estimate estimate;
        double global;

        OK(ramify_clock_get_estimate(clock, peer, &estimate));

        double then = origin + estimate.time, bound = estimate.offset_uncertainty;

        EXPECT(bound < 100, "an uncertainty of %f s would hide the offsets", bound);
        expect_near("offset", peer, estimate.offset,
                    reading(source, then) - reading(source_of(0, drift), then), bound);
        expect_near("skew", peer, estimate.skew, source.skew, estimate.skew_uncertainty);
        if (drift != 0)
            bound += estimate.skew_uncertainty * (now - then);
        OK(ramify_clock_remote_to_global(clock, peer, reading(source, now), &global));
        expect_near("global time", peer, global, now - origin, bound / (1 + estimate.skew));
        if (peer == rank) {
            expect_near("own global time", peer,
                        ramify_clock_local_to_global(clock, reading(source, now)), global, 0);
            expect_near("local time", peer, ramify_clock_global_to_local(clock, global),
                        reading(source, now), 0);
            expect_near("origin", peer,
                        ramify_clock_local_to_global(clock, ramify_clock_origin(clock)), 0, 0);
        }
        if (estimate.skew_uncertainty > worst)
            worst = estimate.skew_uncertainty;
    }
    return worst;
}

static double global_time(const ramify_clock *clock)
{
    return ramify_clock_local_to_global(clock, ramify_clock_local_time(clock));
}

/* Returns how far the instant lay beyond the last arrival. */
static double check_barrier(ramify_clock *clock, int straggler)
{
    double instant, slack;

    if (rank == straggler)
        nap(20);

    double arrival = global_time(clock);

    OK(ramify_clock_barrier(clock, &instant, &slack));
    EXPECT(global_time(clock) >= instant, "released before the instant");
    EXPECT(instant > arrival && slack <= instant - arrival, "the instant precedes an arrival");
    EXPECT(largest(instant) == instant, "the ranks disagree on the instant");
    return instant - largest(arrival);
}

static void check_lateness(ramify_clock *clock, struct source *source)
{
    double slack = -1, lead = 0;

    /* The lead grows with each miss, so everybody is on time before long. */
    for (int tries = 0; largest(-slack) > 0; tries++) {
        EXPECT(tries < 100, "some rank is late at every barrier");
        OK(ramify_clock_barrier(clock, NULL, &slack));
    }
    for (int straggler = 0; straggler < ranks; straggler++)
        lead = check_barrier(clock, straggler);
    if (rank == ranks - 1)
        source->stall = 500 + (unsigned)(4000 * lead);
    OK(ramify_clock_barrier(clock, NULL, &slack));
    EXPECT(source->stall == 0 || slack < 0, "stalled, but with %f s to spare", slack);
    source->stall = 0;
}

static void check_offsets(void)
{
    struct source source = source_of(rank, 0);
    ramify_clock *clock;

    OK(ramify_clock_create(MPI_COMM_WORLD, read_source, &source, &clock));
    EXPECT(isinf(check_estimates(clock, 0)), "the skew is known after one measurement");
    check_lateness(clock, &source);
    ramify_clock_free(clock);
}

static void check_drifts(void)
{
    const double drift = 0.5 / ranks;
    struct source source = source_of(rank, drift);
    ramify_clock *clock;

    OK(ramify_clock_create(MPI_COMM_WORLD, read_source, &source, &clock));
    /* However noisy the machine, a long enough span makes the drifts stand out. */
    do {
        nap(100);
        OK(ramify_clock_synchronize(clock));
    } while (check_estimates(clock, drift) > drift / 10);
    check_barrier(clock, 0);
    ramify_clock_free(clock);
}

static void check_refusals(ramify_clock *clock)
{
    ramify_clock_estimate estimate;
    double global;

    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_create(MPI_COMM_NULL, NULL, NULL, &clock));
    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_create(MPI_COMM_WORLD, NULL, NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_get_estimate(clock, ranks, &estimate));
    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_get_estimate(clock, 0, NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_remote_to_global(clock, -1, 0, &global));
    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_barrier(NULL, NULL, NULL));
    EXPECT(isnan(ramify_clock_origin(NULL)), "no clock has an origin");
}

static void outlive_mpi(ramify_clock *clock)
{
    OK(MPI_Finalize());
    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_synchronize(clock));
    ramify_clock_free(clock);
    fputs("freed after MPI_Finalize\n", stderr);
}

int main(int argc, char **argv)
{
    ramify_clock *clock;

    RETURNS(RAMIFY_ERR_INVALID, ramify_clock_create(MPI_COMM_WORLD, NULL, NULL, &clock));
    start_mpi(ANY_RANKS, MPI_THREAD_SINGLE);
    OK(ramify_clock_create(MPI_COMM_WORLD, NULL, NULL, &clock));
    if (argc > 1 && strcmp(argv[1], "late") == 0) {
        outlive_mpi(clock);
        return EXIT_SUCCESS;
    }

    double before = true_time(), local = ramify_clock_local_time(clock);

    EXPECT(before <= local && local <= true_time(), "the default source is not CLOCK_MONOTONIC");
    epoch = largest(local);
    check_offsets();
    check_drifts();
    check_refusals(clock);
    ramify_clock_free(clock);
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
