/*
 * Buffers that an MPI datatype describes: @p count elements of @p type, which must be committed and
 * may be freed at once. What travels is their packed bytes, so the other side may use any layout of
 * the same values, or plain bytes. Read a message of an exchange with MPI_Unpack(), if not
 * directly.
 *
 * Contiguous elements are never copied. Vectors are gathered and scattered as they travel, except
 * in an exchange. Anything else goes through one packed copy.
 *
 * Ownership, threads and errors are those of the function without `_typed` in its name. Each also
 * fails with RAMIFY_ERR_INVALID if the type is unusable, or if an element that needs packing
 * reaches 2 GiB, and with RAMIFY_ERR_NO_MEMORY if there is no room for the copy.
 */
#ifndef RAMIFY_TYPED_H
#define RAMIFY_TYPED_H

#include <stddef.h>
#include <stdint.h>

#include <mpi.h>

#include <ramify/exchange.h>
#include <ramify/request.h>
#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ramify_context;
struct ramify_recipient;

ramify_status ramify_multicast_typed(struct ramify_context *context, const void *data, size_t count,
                                     MPI_Datatype type, const struct ramify_recipient *recipients,
                                     size_t recipient_count, ramify_callback callback,
                                     void *argument, ramify_request **request);

/** A shorter message fills the first elements. The request's length is in bytes. */
ramify_status ramify_receive_typed(struct ramify_context *context, void *buffer, size_t count,
                                   MPI_Datatype type, int origin, uint64_t tag,
                                   ramify_callback callback, void *argument,
                                   ramify_request **request);

/** The message is a plain buffer, whose count is in bytes. The context must still exist. */
ramify_status ramify_exchange_add_typed(ramify_exchange *exchange, int rank, const void *data,
                                        size_t count, MPI_Datatype type);

#ifdef __cplusplus
}
#endif

#endif
