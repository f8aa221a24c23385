/* Moves the handles of exchanges and fetches, as StarPU's requests on a channel of their own. They
 * name the initial communicator, because the collective's may be freed while they wait for tasks.
 */
#ifndef RAMIFY_STARPU_EXCHANGE_HANDLE_TRANSFER_H
#define RAMIFY_STARPU_EXCHANGE_HANDLE_TRANSFER_H

#include <starpu_mpi.h>

#include <ramify/status.h>

#include "engine/message.h"
#include "starpu/exchange/shape.h"

/* Far above the numbers of communicators. */
#define HANDLE_TRANSFER_CHANNEL (ENGINE_FIRST_RESERVED_CHANNEL - 1)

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

/* Marks a request as one of these. A send may have further recipients, under the same tag. */
struct handle_transfer {
    unsigned extra_count;
    int extra_ranks[];
};

/* Whether the handle has a value, or a task has been submitted to give it one, and is not split
 * by starpu_data_partition(). */
bool handle_can_be_sent(starpu_data_handle_t handle);

/* Whether it is registered as another rank's. */
bool handle_is_remote(starpu_data_handle_t handle);

/* For a handle that StarPU-MPI knows. */
bool handle_is_registered_on(starpu_data_handle_t handle, MPI_Comm comm);

/* Post one request for each handle among the sends that have no error, and fill in their tags. */
void handle_transfer_send(const struct collective *collective, struct handle_send sends[],
                          size_t count);

/* Once for each request that this thread creates: its mark, or NULL if it is the program's. */
const struct handle_transfer *handle_transfer_take_mark(void);

/* With a NULL handle, the message is consumed. */
void handle_transfer_receive(const struct collective *collective, int source,
                             const struct handle_descriptor *descriptor,
                             starpu_data_handle_t handle);

#endif
