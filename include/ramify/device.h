/*
 * Buffers in a GPU's memory, which a GPU-aware MPI moves in place. Ramify uses no GPU runtime, and
 * cannot tell such an address from another: pass it only to the functions here.
 *
 * Each side marks only its own buffer, so any sender may send to any recipient. Work on the GPU
 * that writes a buffer must have finished before the buffer is sent, and work that uses a buffer
 * before it is offered to a receive. At completion, the bytes are on the device.
 *
 * Ownership, threads and errors are those of the function without `_device` in its name. Each also
 * fails with RAMIFY_ERR_INVALID until ramify_enable_device() has returned, and on an exchange that
 * was created before then.
 */
#ifndef RAMIFY_DEVICE_H
#define RAMIFY_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#include <ramify/exchange.h>
#include <ramify/request.h>
#include <ramify/status.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ramify_context;
struct ramify_group;
struct ramify_recipient;

/**
 * What Ramify cannot do without the GPU's runtime. Any function may be NULL. They run on whichever
 * thread advances the transfers, one at a time, and must not call Ramify.
 */
typedef struct ramify_device_hooks {
    /** Select the device, as cudaSetDevice() does. Runs each time that a thread advances this
     * context's transfers. That includes your threads that wait or test. */
    void (*select)(void *argument);

    /** Pin whole pages in which Ramify keeps data for a device, as cudaHostRegister() does. Return
     * 0 on success; after a failure, copies are only slower. */
    int (*pin)(void *bytes, size_t size, void *argument);

    /** Undo a pin() that succeeded. All are undone by the time the context is finalized. */
    void (*unpin)(void *bytes, void *argument);

    void *argument;
} ramify_device_hooks;

/**
 * Let this rank give device buffers to @p context. Local. Call it once, and not from a callback.
 *
 * @param hooks  Copied; may be NULL. The argument must stay valid until the context is finalized.
 * @retval RAMIFY_ERR_UNSUPPORTED  MPI says that it is not GPU-aware: copy to the host yourself. An
 *                                 MPI that has no way to say so is trusted.
 * @retval RAMIFY_ERR_INVALID      It is enabled already, a callback is calling, or only one of
 *                                 pin() and unpin() is given.
 */
ramify_status ramify_enable_device(struct ramify_context *context,
                                   const ramify_device_hooks *hooks);

/** ramify_multicast() from a device. */
ramify_status ramify_multicast_device(struct ramify_context *context, const void *data,
                                      size_t length, const struct ramify_recipient *recipients,
                                      size_t count, ramify_callback callback, void *argument,
                                      ramify_request **request);

/** ramify_send() from a device. */
ramify_status ramify_send_device(struct ramify_context *context, const void *data, size_t length,
                                 int rank, uint64_t tag, int priority, ramify_callback callback,
                                 void *argument, ramify_request **request);

/** ramify_multicast_group() from a device. */
ramify_status ramify_multicast_group_device(struct ramify_context *context, const void *data,
                                            size_t length, const struct ramify_group *group,
                                            uint64_t tag, int priority, ramify_callback callback,
                                            void *argument, ramify_request **request);

/** ramify_receive() into a device. */
ramify_status ramify_receive_device(struct ramify_context *context, void *buffer, size_t capacity,
                                    int origin, uint64_t tag, ramify_callback callback,
                                    void *argument, ramify_request **request);

/** ramify_exchange_add() from a device. One exchange may have buffers of both kinds. */
ramify_status ramify_exchange_add_device(ramify_exchange *exchange, int rank, const void *data,
                                         size_t length);

/**
 * ramify_exchange_set_allocator() for an allocator that may return device memory, and the host's
 * too. Records cannot be read from there: ramify_exchange_append() and ramify_exchange_merge() then
 * fail with RAMIFY_ERR_INVALID.
 */
ramify_status ramify_exchange_set_device_allocator(ramify_exchange *exchange,
                                                   ramify_allocator allocator, void *argument);

#ifdef __cplusplus
}
#endif

#endif
