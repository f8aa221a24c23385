/*
 * Ramify: point-to-point transfers and dynamic multicast on plain MPI.
 *
 * Threads. Every function may be called from any thread, unless it says otherwise. A context has a
 * progress thread, which advances its transfers and runs its callbacks. Threads
 * that wait or test may advance them too. Below MPI_THREAD_SERIALIZED, see ramify_init().
 *
 * Matching. A receive names an origin and a tag; there are no wildcards. Messages with the same
 * origin and tag match receives in the order in which they were sent, whatever their routes. As in
 * MPI, a recipient of MPI_PROC_NULL is skipped, and a receive from it completes with no bytes.
 *
 * Errors. Outputs are written only on success. A NULL context gives RAMIFY_ERR_INVALID, and so does
 * starting a transfer after MPI_Finalize().
 */
#ifndef RAMIFY_H
#define RAMIFY_H

#include <stddef.h>
#include <stdint.h>

#include <mpi.h>

#include <ramify/clock.h>
#include <ramify/device.h>
#include <ramify/exchange.h>
#include <ramify/group.h>
#include <ramify/pattern.h>
#include <ramify/records.h>
#include <ramify/request.h>
#include <ramify/status.h>
#include <ramify/tree.h>
#include <ramify/typed.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ramify_context ramify_context;

/** One destination of a multicast. A rank may appear more than once, and may be the sender. */
typedef struct ramify_recipient {
    int rank;     /**< In the context's communicator. */
    int priority; /**< Higher goes first. */
    uint64_t tag; /**< What this recipient's receive names. */
} ramify_recipient;

/**
 * Create a context over the ranks of @p comm, reading the RAMIFY_* variables. Collective.
 *
 * Trees need MPI_THREAD_MULTIPLE on every rank. Under MPI_THREAD_SERIALIZED, multicasts go
 * directly and Ramify calls MPI whenever one of the context's requests is incomplete, so the
 * program, and any other context, may do so only at other times.
 *
 * After plain MPI_Init(), and under MPI_THREAD_FUNNELED, Ramify starts no thread, and only the
 * thread that may call MPI may call it. Multicasts go directly. Transfers advance, and callbacks
 * run, only inside Ramify's waits, tests and other blocking calls; these serve all such contexts.
 * So do not block in MPI while another rank is waiting for a transfer or an exchange that this one
 * has not completed.
 *
 * @param comm          An intracommunicator. It is duplicated, and stays yours.
 * @param[out] context  Yours; release with ramify_finalize().
 * @retval RAMIFY_ERR_INVALID  MPI is not running, or an argument is unusable.
 * @retval RAMIFY_ERR_OPTION   On every rank, if one has a bad RAMIFY_* value.
 */
ramify_status ramify_init(MPI_Comm comm, ramify_context **context);

/**
 * Relay until every rank's messages have arrived, cancel unmatched receives, and free the context.
 *
 * Collective. No other thread may be starting or cancelling requests on the context, though
 * callbacks may. Requests stay valid until they are freed. If MPI_Finalize() comes first, it does
 * all but the freeing.
 *
 * @retval RAMIFY_ERR_INVALID  Called from one of the context's callbacks.
 */
ramify_status ramify_finalize(ramify_context *context);

/**
 * Select the tree for the multicasts that this rank starts from now on, overriding RAMIFY_TREE.
 * Local: ranks need not agree.
 *
 * @retval RAMIFY_ERR_INVALID  No such tree.
 */
ramify_status ramify_set_tree(ramify_context *context, ramify_tree tree);

/**
 * Start sending @p length bytes to @p count recipients, who post ordinary receives from this rank.
 *
 * Local and nonblocking. @p recipients is copied. Leave @p data unchanged until completion, which
 * means only that you may reuse it. Up to 2 KiB are copied, and may not have left by then. A longer
 * multicast completes when the ranks behind its relays have it too.
 *
 * Completion needs no posted receive, unless a recipient has reached RAMIFY_EARLY_LIMIT. Without
 * trees (see ramify_init()), a recipient takes data only while it has an incomplete request.
 *
 * @param callback      May be NULL.
 * @param[out] request  Yours; release with ramify_request_free(). Pass NULL if you want none.
 * @retval RAMIFY_ERR_INVALID  A rank is out of range, a needed pointer is NULL, or there are over
 *                             16,777,216 recipients or 256 TiB. Nothing was sent.
 */
ramify_status ramify_multicast(ramify_context *context, const void *data, size_t length,
                               const ramify_recipient *recipients, size_t count,
                               ramify_callback callback, void *argument, ramify_request **request);

/** ramify_multicast() to one recipient. */
ramify_status ramify_send(ramify_context *context, const void *data, size_t length, int rank,
                          uint64_t tag, int priority, ramify_callback callback, void *argument,
                          ramify_request **request);

/**
 * ramify_multicast() to every member of @p group but this rank, which need not be one, in the
 * group's order. The group may be freed at once.
 *
 * @retval RAMIFY_ERR_INVALID  Also if the group is NULL, or of another context.
 */
ramify_status ramify_multicast_group(ramify_context *context, const void *data, size_t length,
                                     const ramify_group *group, uint64_t tag, int priority,
                                     ramify_callback callback, void *argument,
                                     ramify_request **request);

/**
 * Start receiving the next message that @p origin sends to this rank under @p tag.
 *
 * Local and nonblocking. @p buffer is Ramify's until completion. A message longer than
 * @p capacity is consumed without touching the buffer, and the request completes with
 * RAMIFY_ERR_TRUNCATED.
 *
 * @param callback      May be NULL.
 * @param[out] request  Yours; release with ramify_request_free(). Pass NULL if you want none.
 * @retval RAMIFY_ERR_INVALID  The origin is out of range, or a needed pointer is NULL.
 */
ramify_status ramify_receive(ramify_context *context, void *buffer, size_t capacity, int origin,
                             uint64_t tag, ramify_callback callback, void *argument,
                             ramify_request **request);

#ifdef __cplusplus
}
#endif

#endif
