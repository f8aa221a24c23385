/*
 * Sparse exchanges and fetches of StarPU handles, for programs that link with Ramify's
 * libstarpumpi. They need a running StarPU-MPI, and take any intracommunicator whose ranks are all
 * in the one that it was started on.
 *
 * Starting an exchange and fetching are collective: the ranks of a communicator do them in the same
 * order. The transfers are ordered with tasks as starpu_mpi_isend_detached() and
 * starpu_mpi_irecv_detached() are, but take none of the program's tags.
 *
 * Threads. One thread at a time may use an exchange, its callback included.
 *
 * Errors. An exchange remembers its first error, and completes with it. Start it all the same: the
 * other ranks are waiting for this one, and the sound handles still travel.
 */
#ifndef RAMIFY_STARPU_H
#define RAMIFY_STARPU_H

#include <stddef.h>
#include <stdint.h>

#include <starpu_mpi.h>

#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ramify_starpu_exchange ramify_starpu_exchange;

/** A handle that another rank sent. Later releases may add members at the end. */
typedef struct ramify_starpu_message {
    int source;
    uint64_t label;              /**< The sender's choice. */
    size_t size;                 /**< In bytes; 0 for an interface that the program defines. */
    starpu_data_handle_t handle; /**< Yours to unregister. */
} ramify_starpu_message;

/**
 * Registers the handle that is to receive @p message, on the progress thread, without blocking.
 * If it returns NULL, Ramify registers a void, variable, vector, matrix or block handle of the
 * sender's shape, in memory that StarPU allocates; any other is dropped with RAMIFY_ERR_INVALID.
 */
typedef starpu_data_handle_t (*ramify_starpu_maker)(const ramify_starpu_message *message,
                                                    void *argument);

/** Reports completion on the progress thread. It may submit tasks, and must not block. */
typedef void (*ramify_starpu_callback)(ramify_starpu_exchange *exchange, ramify_status status,
                                       void *argument);

/**
 * Create an exchange over @p comm, which may be freed once the exchange has completed. Start it
 * before StarPU-MPI shuts down. Local.
 *
 * @param maker          May be NULL.
 * @param[out] exchange  Yours; release with ramify_starpu_exchange_free().
 * @retval RAMIFY_ERR_INVALID  StarPU-MPI is not running, or the communicator is unusable.
 */
ramify_status ramify_starpu_exchange_create(MPI_Comm comm, ramify_starpu_maker maker,
                                            void *argument, ramify_starpu_exchange **exchange);

/**
 * Add @p handle for @p rank, with its present shape. A handle added for several ranks goes as one
 * multicast, at the highest of its priorities.
 *
 * @retval RAMIFY_ERR_INVALID  The rank is out of range, the handle is NULL, or it has started.
 */
ramify_status ramify_starpu_exchange_add(ramify_starpu_exchange *exchange, int rank,
                                         starpu_data_handle_t handle, uint64_t label, int priority);

/**
 * Start the exchange, once, without blocking. Each handle is sent with the value that the tasks
 * submitted so far will give it.
 *
 * It completes when every rank has started and the arriving handles exist, which takes no task to
 * have run. Tasks submitted on those handles from then on wait for their data.
 *
 * @param callback  May be NULL. It runs before any wait returns, and may free the exchange.
 * @retval RAMIFY_ERR_INVALID  It has been started before, or StarPU-MPI is not running.
 */
ramify_status ramify_starpu_exchange_start(ramify_starpu_exchange *exchange,
                                           ramify_starpu_callback callback, void *argument);

/**
 * Block until the exchange has completed, and return its result. Not from a callback.
 *
 * @retval RAMIFY_ERR_INVALID   It has not been started, or a callback would have to wait.
 * @retval RAMIFY_ERR_MISMATCH  A maker's handle had the wrong size, and was left as it was.
 * @retval RAMIFY_ERR_PEER      A sender had an error.
 * @retval RAMIFY_CANCELLED     StarPU-MPI shut down before the other ranks had started.
 */
ramify_status ramify_starpu_exchange_wait(ramify_starpu_exchange *exchange);

/** Like ramify_starpu_exchange_wait(), but returns RAMIFY_PENDING instead of blocking. */
ramify_status ramify_starpu_exchange_test(ramify_starpu_exchange *exchange);

/** How many handles arrived; 0 before completion. */
size_t ramify_starpu_exchange_count(const ramify_starpu_exchange *exchange);

/**
 * The handles that arrived, ordered by source and then as they were added; NULL past the last.
 * Valid until the exchange is freed.
 */
const ramify_starpu_message *ramify_starpu_exchange_message(const ramify_starpu_exchange *exchange,
                                                            size_t position);

/** Give up @p exchange, which may be NULL. Its transfers go on, and its handles stay registered. */
void ramify_starpu_exchange_free(ramify_starpu_exchange *exchange);

/** A remote handle that this rank needs. */
typedef struct ramify_starpu_need {
    int owner;
    starpu_mpi_tag_t tag;        /**< What the owner gave starpu_mpi_data_register(). */
    starpu_data_handle_t handle; /**< Receives it. If NULL, set as by a maker that returns NULL. */
    int priority;
    ramify_status status; /**< Output. */
} ramify_starpu_need;

/**
 * Fetch handles from owners that do not know who needs them. Collective, even with no needs.
 *
 * Each owner sends a handle as one multicast, with the value that the tasks it submitted before
 * this call will give it. The call blocks until every rank has made it, but waits for no task and
 * no data: tasks submitted afterwards on a need's handle do. Not from a callback.
 *
 * If the owner has given one tag to several handles, the one that is registered on @p comm is
 * meant.
 *
 * A handle whose owner gives it to starpu_data_unregister_submit() before this call is refused; one
 * that another thread gives to it meanwhile is either served or refused. That needs libstarpumpi to
 * be linked before libstarpu, as pkg-config has it: otherwise the first fetch warns.
 *
 * @return The first error among the needs, each of which has its own. The others are still served.
 * @retval RAMIFY_ERR_NOT_FOUND  The owner has no such tag, does not own it, never gave it a value,
 *                               is unregistering it, or has split it with starpu_data_partition().
 *                               Also if @p comm does not single out one of the tag's handles.
 * @retval RAMIFY_ERR_MISMATCH   The need's handle has another size.
 * @retval RAMIFY_ERR_INVALID    The owner is out of range, or a handle is needed and NULL. Also,
 *                               with no need's status written, if the call itself is refused: from
 *                               a callback, without StarPU-MPI, or for an unusable argument.
 */
ramify_status ramify_starpu_fetch(MPI_Comm comm, ramify_starpu_need needs[], size_t count);

#ifdef __cplusplus
}
#endif

#endif
