/* Moves the handles of exchanges and fetches, as StarPU's requests under tags of our own. They use
 * the initial communicator, because the turn's may be freed while they still wait for tasks. */
#ifndef RAMIFY_STARPU_EXCHANGE_COURIER_H
#define RAMIFY_STARPU_EXCHANGE_COURIER_H

#include <starpu_mpi.h>

#include <ramify/status.h>

#include "starpu/exchange/shape.h"

struct turn;

/* What a recipient is told of a handle. */
struct waybill {
    starpu_mpi_tag_t tag;
    uint64_t label;
    struct shape shape;
    int64_t status; /* unless it is RAMIFY_OK, nothing is sent */
};

struct shipment {
    starpu_data_handle_t handle;
    int rank, priority;
    struct waybill waybill;
};

/* Further recipients of a send, under the same tag. */
struct audience {
    unsigned count;
    int ranks[];
};

static inline bool courier_owns_tag(starpu_mpi_tag_t tag)
{
    return tag < INT64_MIN / 2;
}

/* Whether the handle has a value, or a task has been submitted to give it one, and is not split
 * by starpu_data_partition(). */
bool courier_can_send(starpu_data_handle_t handle);

/* Whether it is registered as another rank's. */
bool courier_is_remote(starpu_data_handle_t handle);

/* Post one send for each handle among the shipments that are in order, and fill in their tags. */
void courier_send(const struct turn *turn, struct shipment shipments[], size_t count);

/* For the request that this thread is creating: its audience, or NULL. */
const struct audience *courier_audience(void);

/* With a NULL handle, the message is consumed. */
void courier_receive(const struct turn *turn, int source, const struct waybill *waybill,
                     starpu_data_handle_t handle);

#endif
