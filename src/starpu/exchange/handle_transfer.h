/* Moves the handles of exchanges and fetches, as StarPU's requests under tags of our own. They use
 * the initial communicator, because the collective's may be freed while they still wait for tasks.
 */
#ifndef RAMIFY_STARPU_EXCHANGE_HANDLE_TRANSFER_H
#define RAMIFY_STARPU_EXCHANGE_HANDLE_TRANSFER_H

#include <starpu_mpi.h>

#include <ramify/status.h>

#include "starpu/exchange/shape.h"

struct collective;

/* What a recipient is told of a handle. */
struct handle_descriptor {
    starpu_mpi_tag_t tag;
    uint64_t label;
    struct shape shape;
    int64_t status; /* unless it is RAMIFY_OK, nothing is sent */
};

struct handle_send {
    starpu_data_handle_t handle;
    int rank, priority;
    struct handle_descriptor descriptor;
};

/* Further recipients of a send, under the same tag. */
struct extra_recipients {
    unsigned count;
    int ranks[];
};

static inline bool handle_transfer_owns_tag(starpu_mpi_tag_t tag)
{
    return tag < INT64_MIN / 2;
}

/* Whether the handle has a value, or a task has been submitted to give it one, and is not split
 * by starpu_data_partition(). */
bool handle_can_be_sent(starpu_data_handle_t handle);

/* Whether it is registered as another rank's. */
bool handle_is_remote(starpu_data_handle_t handle);

/* Post one request for each handle among the sends that have no error, and fill in their tags. */
void handle_transfer_send(const struct collective *collective, struct handle_send sends[],
                          size_t count);

/* For the request that this thread is creating: its extra recipients, or NULL. */
const struct extra_recipients *handle_transfer_extra_recipients(void);

/* With a NULL handle, the message is consumed. */
void handle_transfer_receive(const struct collective *collective, int source,
                             const struct handle_descriptor *descriptor,
                             starpu_data_handle_t handle);

#endif
