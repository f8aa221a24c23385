/* The one result type of Ramify's interface. */
#ifndef RAMIFY_STATUS_H
#define RAMIFY_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Errors are negative, and their cause is written to standard error.
 *
 * A failed MPI call has no status, nor has a failed allocation outside an exchange's payloads:
 * other ranks depend on this one to relay, so Ramify reports the cause and aborts the job.
 */
typedef enum ramify_status {
    RAMIFY_OK = 0,
    RAMIFY_PENDING = 1,           /**< The request has not completed yet. */
    RAMIFY_CANCELLED = 2,         /**< An unmatched receive or an exchange was withdrawn. */
    RAMIFY_ERR_INVALID = -1,      /**< A bad argument, or a call that is not allowed here. */
    RAMIFY_ERR_TRUNCATED = -2,    /**< The message is longer than the receive's buffer. */
    RAMIFY_ERR_OPTION = -3,       /**< A RAMIFY_* variable has a bad value on some rank. */
    RAMIFY_ERR_THREAD_LEVEL = -4, /**< No call returns it: every thread level works. */
    RAMIFY_ERR_MISMATCH = -5,     /**< What a rank sent is not what this one expected of it. */
    RAMIFY_ERR_NO_MEMORY = -6,    /**< There was no memory for a message of an exchange. */
    RAMIFY_ERR_PEER = -7,         /**< A message is missing, because its sender had an error. */
    RAMIFY_ERR_NOT_FOUND = -8,    /**< The owner has no handle with the tag that was asked for. */
    RAMIFY_ERR_UNSUPPORTED = -9,  /**< MPI cannot move a GPU's memory. */
} ramify_status;

/** A static description of @p status. Callable from any thread, at any time. */
const char *ramify_status_string(ramify_status status);

#ifdef __cplusplus
}
#endif

#endif
