/*
 * Sparse exchanges: each rank knows whom it sends to, and need not know who sends to it.
 *
 * Create an exchange, add messages, start it, and read what arrived once it has completed. Starting
 * is collective: every rank of the context starts its exchanges in the same order. Any number may
 * be in flight, and be awaited in any order. Wherever a rank is named, MPI_PROC_NULL is skipped.
 *
 * Threads. One thread at a time may use an exchange, its callback included.
 *
 * Errors. An exchange remembers its first error, and completes with it. Start it all the same: the
 * other ranks are waiting for this one, and the sound messages still travel.
 */
#ifndef RAMIFY_EXCHANGE_H
#define RAMIFY_EXCHANGE_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include <ramify/request.h>
#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ramify_context;
typedef struct ramify_exchange ramify_exchange;

/** In place of a rank: each rank of the context, this one included. */
#define RAMIFY_EVERY_RANK INT_MIN

/** In place of a count that only the sender knows. */
#define RAMIFY_ANY_COUNT SIZE_MAX

/** All ranks must make the same choice for an exchange. A message between two that differ ends the
 * job with an error, or is dropped with a warning; if there is none, ranks may wait for ever. */
typedef enum ramify_senders {
    RAMIFY_SENDERS_UNKNOWN, /**< Found by a consensus, which short messages travel with. */
    RAMIFY_SENDERS_KNOWN,   /**< Named with ramify_exchange_expect(); no consensus is needed. */
} ramify_senders;

/** A message that arrived. Later releases may add members at the end. */
typedef struct ramify_message {
    int source;
    size_t index;  /**< Among that source's messages to this rank, from 0. */
    size_t length; /**< In bytes. */
    size_t count;  /**< In records; for a plain buffer, in bytes. */
    void *data;    /**< Aligned for any type, unless an allocator placed it. NULL if empty. */
} ramify_message;

/**
 * Supplies the memory for a message that is not empty, or NULL, which drops it with
 * RAMIFY_ERR_NO_MEMORY. The memory stays yours. Runs on whichever thread advances the transfers, in
 * order of arrival, and must neither block nor call Ramify.
 */
typedef void *(*ramify_allocator)(const ramify_message *message, void *argument);

/**
 * Makes the reply to @p question, and returns its bytes, which are copied at once. It sets *@p
 * length, which is 0 beforehand. NULL with another length loses the reply, with RAMIFY_ERR_INVALID
 * here and RAMIFY_ERR_PEER there.
 *
 * It runs under the rules of a ramify_callback, but on whichever thread advances the transfers, and
 * must not use its exchange. The questions come by source and then in order, each valid for the
 * call.
 */
typedef const void *(*ramify_responder)(const ramify_message *question, size_t *length,
                                        void *argument);

/**
 * Create an exchange over the ranks of @p context. Local.
 *
 * @param[out] exchange  Yours; release with ramify_exchange_free(). It may outlive the context,
 *                       but not be started after ramify_finalize().
 * @retval RAMIFY_ERR_INVALID  An argument is unusable, or MPI has been finalized.
 */
ramify_status ramify_exchange_create(struct ramify_context *context, ramify_senders senders,
                                     ramify_exchange **exchange);

/* The next five fail with RAMIFY_ERR_INVALID, and change nothing, once the exchange has started. */

/**
 * Add a message of @p length bytes, which may be 0, for @p rank, which may be this one.
 *
 * Leave @p data unchanged until completion. A buffer over 1 KiB that is added for several ranks
 * goes as one multicast.
 *
 * @retval RAMIFY_ERR_INVALID  The rank is out of range, the buffer is NULL or over 256 TiB, or
 *                             this rank has added INT32_MAX messages. A rank that thereby misses
 *                             a message completes with RAMIFY_ERR_PEER, if it can be told.
 */
ramify_status ramify_exchange_add(ramify_exchange *exchange, int rank, const void *data,
                                  size_t length);

/**
 * Under RAMIFY_SENDERS_KNOWN, expect a message from @p rank: one call for each, in sending order.
 * If that rank starts the exchange without sending, or finalizes the context instead, the exchange
 * completes with RAMIFY_ERR_MISMATCH.
 *
 * @param count  Its size in records or, for a plain buffer, bytes. A message of another size is
 *               dropped with RAMIFY_ERR_MISMATCH. RAMIFY_ANY_COUNT takes any size, and in a rank's
 *               last call any further messages from it too.
 * @retval RAMIFY_ERR_INVALID  The rank is out of range, or the senders are unknown.
 */
ramify_status ramify_exchange_expect(ramify_exchange *exchange, int rank, size_t count);

/** Receive into memory from @p allocator. By default, or with NULL, the exchange owns it. */
ramify_status ramify_exchange_set_allocator(ramify_exchange *exchange, ramify_allocator allocator,
                                            void *argument);

/**
 * The priority of this rank's payloads over 1 KiB. Higher goes first. Without this call it is 0,
 * but where senders are unknown, a payload of up to 4 MiB then goes to MPI whole and waits in no
 * queue.
 */
ramify_status ramify_exchange_set_priority(ramify_exchange *exchange, int priority);

/**
 * Make this rank's messages questions, and answer those that come with @p responder. All ranks set
 * one, or none does. The messages that arrive are then the replies: one for each question, with its
 * rank as their source, and with its index.
 *
 * @retval RAMIFY_ERR_INVALID  The senders are known.
 */
ramify_status ramify_exchange_set_responder(ramify_exchange *exchange, ramify_responder responder,
                                            void *argument);

/**
 * Start the exchange, once. Collective and nonblocking.
 *
 * It completes when this rank may reuse what it added, and all that it is sent has arrived. Its own
 * messages may still be on their way. The request's result is the exchange's first error, or
 * RAMIFY_CANCELLED if the context was finalized before the other ranks had started theirs.
 *
 * @param callback      May be NULL. It may read and free the exchange, and start others.
 * @param[out] request  Yours; release with ramify_request_free(). Pass NULL if you want none.
 * @retval RAMIFY_ERR_INVALID  It has been started before, or MPI has been finalized.
 */
ramify_status ramify_exchange_start(ramify_exchange *exchange, ramify_callback callback,
                                    void *argument, ramify_request **request);

/** Start the exchange, wait for it, and return its result. Not from a callback. */
ramify_status ramify_exchange_run(ramify_exchange *exchange);

/** How many messages arrived; 0 before completion. */
size_t ramify_exchange_count(const ramify_exchange *exchange);

/**
 * The messages that arrived, ordered by source and then as they were added; NULL past the last.
 * Valid until the exchange is freed.
 */
const ramify_message *ramify_exchange_message(const ramify_exchange *exchange, size_t position);

/**
 * Sum the counts and the lengths of the messages from @p source, which may be RAMIFY_EVERY_RANK.
 * Either output may be NULL.
 *
 * @retval RAMIFY_ERR_INVALID  The exchange has not completed, or the rank is out of range.
 */
ramify_status ramify_exchange_totals(const ramify_exchange *exchange, int source, size_t *count,
                                     size_t *length);

/** Give up @p exchange, which may be NULL. If it has started, it goes on, callback included. */
void ramify_exchange_free(ramify_exchange *exchange);

/*
 * The last two create an exchange with known senders, and run it. Nobody needs to know a size that
 * it receives. @p result is the completed exchange, and yours to free; pass NULL if you want none.
 * They fail as that exchange does, and then leave @p result as it was.
 */

/** Message r of the root's result is what rank r gave. With RAMIFY_EVERY_RANK, all ranks get all.
 */
ramify_status ramify_gather(struct ramify_context *context, int root, const void *data,
                            size_t length, ramify_exchange **result);

/**
 * Message 0 of rank r's result is part r of the root's @p data, in which the parts lie end to end.
 * Only the root reads @p data and @p lengths, which has one for each rank.
 */
ramify_status ramify_scatter(struct ramify_context *context, int root, const void *data,
                             const size_t *lengths, ramify_exchange **result);

#ifdef __cplusplus
}
#endif

#endif
