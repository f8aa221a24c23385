/*
 * Synchronised clocks, on plain MPI: no context is needed.
 *
 * Times are in seconds. A rank's local time is what its time source reads. Global time is rank 0's
 * local time, counted from the creation of the clock.
 *
 * Threads. Collective functions call MPI on the caller's thread, one at a time for each clock. The
 * rest are local and may run on any threads at once, except during ramify_clock_synchronize().
 *
 * Errors. Outputs are written only on success. Functions that return a time give NaN for a NULL
 * clock.
 */
#ifndef RAMIFY_CLOCK_H
#define RAMIFY_CLOCK_H

#include <mpi.h>

#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ramify_clock ramify_clock;

/** Reads local time, on the thread that called Ramify. It must advance, at a near-steady rate. */
typedef double (*ramify_time_source)(void *argument);

/**
 * How one rank's local time stands to rank 0's.
 *
 * The uncertainties are bounds, as long as both sources keep their rates. Until the first
 * ramify_clock_synchronize(), the rates are taken to be equal and skew_uncertainty is infinite.
 */
typedef struct ramify_clock_estimate {
    double time;   /**< The global time of the latest synchronisation. */
    double offset; /**< How far the rank was ahead at that time. */
    double skew;   /**< What it gains in each global second; 0 if too little to tell. */
    double offset_uncertainty;
    double skew_uncertainty;
} ramify_clock_estimate;

/**
 * Create a clock over the ranks of @p comm, and measure their offsets. Collective.
 *
 * @param comm        An intracommunicator. It is duplicated, and stays yours.
 * @param source      NULL for CLOCK_MONOTONIC. Ranks may differ.
 * @param argument    Passed to @p source; must stay valid as long as the clock.
 * @param[out] clock  Yours; release with ramify_clock_free().
 * @retval RAMIFY_ERR_INVALID  MPI is not running, or an argument is unusable.
 */
ramify_status ramify_clock_create(MPI_Comm comm, ramify_time_source source, void *argument,
                                  ramify_clock **clock);

/** Free @p clock, which may be NULL. Collective, unless MPI_Finalize() came first. */
void ramify_clock_free(ramify_clock *clock);

/**
 * Measure the offsets again, and the skews over the time since creation. Collective.
 *
 * Local times that were read earlier convert more exactly afterwards.
 *
 * @retval RAMIFY_ERR_INVALID  MPI is not running, or @p clock is NULL.
 */
ramify_status ramify_clock_synchronize(ramify_clock *clock);

/**
 * Wait for all ranks, agree on an instant just ahead, and return at that instant. Collective.
 *
 * A rank that learns of the instant after it has passed returns at once, and the next barrier
 * leaves more time. The system can still delay a rank that was on time: read the clock to see.
 *
 * @param[out] instant  In global time, equal on all ranks. May be NULL.
 * @param[out] slack    The time that this rank had to spare; negative if it came late. May be NULL.
 * @retval RAMIFY_ERR_INVALID  MPI is not running, or @p clock is NULL.
 */
ramify_status ramify_clock_barrier(ramify_clock *clock, double *instant, double *slack);

/** This rank's local time now. */
double ramify_clock_local_time(const ramify_clock *clock);

/** This rank's local time at global time 0. */
double ramify_clock_origin(const ramify_clock *clock);

double ramify_clock_local_to_global(const ramify_clock *clock, double local);
double ramify_clock_global_to_local(const ramify_clock *clock, double global);

/**
 * Convert a local time that was read on @p rank.
 *
 * @retval RAMIFY_ERR_INVALID  The rank is out of range, or a pointer is NULL.
 */
ramify_status ramify_clock_remote_to_global(const ramify_clock *clock, int rank, double remote,
                                            double *global);

/**
 * Get the offset and skew of @p rank. All ranks get the same answer.
 *
 * @retval RAMIFY_ERR_INVALID  The rank is out of range, or a pointer is NULL.
 */
ramify_status ramify_clock_get_estimate(const ramify_clock *clock, int rank,
                                        ramify_clock_estimate *estimate);

#ifdef __cplusplus
}
#endif

#endif
