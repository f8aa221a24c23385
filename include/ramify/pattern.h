/*
 * Persistent patterns: a halo exchange and its transpose, set up once and run any number of times.
 *
 * Each rank owns an array of elements, and keeps ghosts: copies of elements that it or other ranks
 * own. A run forward refreshes the ghosts. A run in reverse merges the ghosts into their owners.
 *
 * Starts are collective: every rank starts a pattern equally often, in the same directions. Ranks
 * that are found to differ end the job with an error. Different patterns may run at the same time,
 * and need no order among themselves or with exchanges.
 *
 * Threads. One thread at a time may use a pattern, and none while another finalizes its context.
 */
#ifndef RAMIFY_PATTERN_H
#define RAMIFY_PATTERN_H

#include <stddef.h>

#include <ramify/records.h>
#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ramify_context;
typedef struct ramify_pattern ramify_pattern;

/** A copy of one element. Any number of ghosts, on any ranks, may be of the same element. */
typedef struct ramify_ghost {
    int owner;    /**< Its rank, which may be this one. With MPI_PROC_NULL, the ghost is skipped. */
    size_t index; /**< Of the element, in the owner's array. */
    size_t place; /**< Of the copy, in this rank's array of ghosts. No two ghosts share one. */
} ramify_ghost;

/**
 * Make a pattern from each rank's list of its ghosts. The owners need not know who has them.
 *
 * Collective and blocking, in its place in the order of the context's exchanges. Not from a
 * callback. It succeeds on all ranks or on none, unless the context is unusable.
 *
 * @param element_size  In bytes; the same on ranks that have elements in common.
 * @param owned_count   How many elements this rank owns.
 * @param place_count   How many elements the array of ghosts has room for.
 * @param ghosts        Stays yours.
 * @param[out] pattern  Yours; release with ramify_pattern_free(). It may outlive the context.
 * @retval RAMIFY_ERR_INVALID    An argument is unusable, or 3,626 patterns exist already. An index
 *                               that is out of range gives this on its owner too.
 * @retval RAMIFY_ERR_MISMATCH   On both ranks, if an owner's elements have another size.
 * @retval RAMIFY_ERR_NO_MEMORY  There is no room for the values on their way.
 * @retval RAMIFY_ERR_PEER       On all other ranks.
 */
ramify_status ramify_pattern_create(struct ramify_context *context, size_t element_size,
                                    size_t owned_count, size_t place_count,
                                    const ramify_ghost *ghosts, size_t ghost_count,
                                    ramify_pattern **pattern);

/**
 * Start copying the elements of @p owned into their ghosts. Nonblocking.
 *
 * The arrays may differ from run to run. They may be one array, if no ghost's place is the index of
 * an element that has ghosts. Until the run has completed, do not write such elements, and do not
 * use the ghosts. Consecutive elements travel from and into the arrays themselves, which must be in
 * the host's memory.
 *
 * @retval RAMIFY_ERR_INVALID  The last run has not completed, an array that is needed is NULL, or
 *                             the context has been finalized. Nothing has started, and the other
 *                             ranks wait until this one starts the pattern or gives it up.
 */
ramify_status ramify_pattern_start(ramify_pattern *pattern, const void *owned, void *ghosts);

/**
 * Start merging the values of the ghosts into the elements that they are of. Nonblocking.
 *
 * Leave the ghosts unchanged until the run has completed. @p owned is touched only in the wait or
 * test that completes it, which calls @p merge for each ghost: by the ghosts' ranks, and then by
 * their places. So results repeat to the bit.
 *
 * @param merge  One of ramify/records.h, such as ramify_merge_add_double, or your own.
 * @retval RAMIFY_ERR_INVALID  As above, or @p merge is NULL or does not suit the elements' size.
 */
ramify_status ramify_pattern_start_reverse(ramify_pattern *pattern, const void *ghosts, void *owned,
                                           ramify_unpack merge, void *argument);

/**
 * Complete the latest run, if there is one.
 *
 * @retval RAMIFY_ERR_INVALID  The pattern is NULL, or a callback would have to block.
 */
ramify_status ramify_pattern_wait(ramify_pattern *pattern);

/** Like ramify_pattern_wait(), but returns RAMIFY_PENDING instead of blocking. */
ramify_status ramify_pattern_test(ramify_pattern *pattern);

/**
 * Complete the latest run as a wait does, and give up @p pattern, which may be NULL. Local. Where
 * that wait fails, in a callback, the pattern stays yours.
 */
void ramify_pattern_free(ramify_pattern *pattern);

#ifdef __cplusplus
}
#endif

#endif
