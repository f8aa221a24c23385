/* What holds for a real process. The prelude of a build for SimGrid says otherwise beforehand. */
#ifndef RAMIFY_UTIL_PLATFORM_H
#define RAMIFY_UTIL_PLATFORM_H

#ifndef PLATFORM_IS_DEFINED

/* Otherwise the loaded objects are those of all ranks. */
#define PLATFORM_RANK_IS_PROCESS 1

/* Otherwise only the dedicated thread may call MPI, whatever the thread level. */
#define PLATFORM_THREADS_SHARE_MPI 1

/* Whether an MPI request that completes ends the dedicated thread's nap. If so, the seconds that it
 * has spent in such naps, during which it could miss nothing. */
#define PLATFORM_MPI_ENDS_NAPS 0
#define PLATFORM_WATCHFUL_SECONDS() 0.0

/* This thread's instance of a _Thread_local variable. */
#define PER_THREAD(variable) (variable)

#endif

#endif
