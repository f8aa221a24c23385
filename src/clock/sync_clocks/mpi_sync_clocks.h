/*
 * The part of the mpi_sync_clocks interface that StarPU uses, over Ramify's clocks. New programs
 * should use <ramify/clock.h>.
 *
 * Times are in microseconds on this rank's CLOCK_MONOTONIC, counted from the clocks' origin.
 *
 * Threads. Collective functions call MPI on the caller's thread, one at a time for each set of
 * clocks. The rest are local and may run on any thread.
 *
 * Errors. The interface has no way to report one, so misuse is logged and ends the job.
 */
#ifndef RAMIFY_MPI_SYNC_CLOCKS_H
#define RAMIFY_MPI_SYNC_CLOCKS_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mpi_sync_clocks *mpi_sync_clocks_t;

/** Collective. The result is yours; release it with mpi_sync_clocks_shutdown(). */
mpi_sync_clocks_t mpi_sync_clocks_init(MPI_Comm comm);

/** Collective. @p clocks may be NULL. */
void mpi_sync_clocks_shutdown(mpi_sync_clocks_t clocks);

/** Measure the ranks' offsets again, and their drift. Collective. */
void mpi_sync_clocks_synchronize(mpi_sync_clocks_t clocks);

/**
 * Return on all ranks at one instant. Collective.
 *
 * @param[out] instant  That instant. May be NULL.
 * @return The time that this rank had to spare; negative if it came late.
 */
double mpi_sync_clocks_barrier(mpi_sync_clocks_t clocks, double *instant);

double mpi_sync_clocks_get_time_usec(mpi_sync_clocks_t clocks);

/** The origin, on the scale of sync_clocks_generic_tick2usec(). It never changes. */
double mpi_sync_clocks_get_time_origin_usec(mpi_sync_clocks_t clocks);

/* Ticks need neither clocks nor MPI. */

typedef double sync_clocks_generic_tick_t;

sync_clocks_generic_tick_t mpi_sync_clocks_read_tick(void);

#define sync_clocks_generic_get_tick(tick) ((tick) = mpi_sync_clocks_read_tick())
#define sync_clocks_generic_tick2usec(tick) (tick)

#ifdef __cplusplus
}
#endif

#endif
