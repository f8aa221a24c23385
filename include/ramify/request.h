/* Requests: what nonblocking calls return. Every function may be called from any thread. */
#ifndef RAMIFY_REQUEST_H
#define RAMIFY_REQUEST_H

#include <stddef.h>

#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ramify_request ramify_request;

/**
 * Reports a request's completion, before any wait for it returns. It runs on the progress thread
 * or, where there is none, inside a wait or a test.
 *
 * It may start, test, cancel and free requests. It runs under its context's progress lock, so no
 * other request of that context completes meanwhile. It must not wait for one, nor for a thread
 * that does. If it blocks, then under MPI_THREAD_MULTIPLE the context's transfers and its relaying
 * go on after a few milliseconds.
 *
 * @param status  What ramify_wait() returns for the request.
 * @param length  The message's length in bytes; 0 if the receive was cancelled. For an exchange,
 *                all the bytes that it received.
 */
typedef void (*ramify_callback)(ramify_status status, size_t length, void *argument);

/**
 * Block until @p request has completed, and return its result. May be repeated. For the results of
 * an exchange, see ramify_exchange_start().
 *
 * @param[out] length  The message's length in bytes, written for a truncated one too. May be NULL.
 * @retval RAMIFY_CANCELLED      The receive was cancelled.
 * @retval RAMIFY_ERR_TRUNCATED  The message did not fit.
 * @retval RAMIFY_ERR_INVALID    The request is NULL, or a callback would wait for an incomplete
 *                               request of its context.
 */
ramify_status ramify_wait(ramify_request *request, size_t *length);

/** Like ramify_wait(), but returns RAMIFY_PENDING instead of blocking. */
ramify_status ramify_test(ramify_request *request, size_t *length);

/**
 * Ask for a receive to be withdrawn. It completes with RAMIFY_CANCELLED if no message has matched
 * it, and as usual otherwise: wait for it to learn which.
 *
 * @retval RAMIFY_ERR_INVALID  The request is NULL, or not a receive.
 */
ramify_status ramify_cancel(ramify_request *request);

/** Give up @p request, which may be NULL. An incomplete transfer goes on, callback included. */
void ramify_request_free(ramify_request *request);

#ifdef __cplusplus
}
#endif

#endif
