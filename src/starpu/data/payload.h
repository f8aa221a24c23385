/* An acquired handle's value as a payload for the engine. For the progress thread only. */
#ifndef RAMIFY_STARPU_DATA_PAYLOAD_H
#define RAMIFY_STARPU_DATA_PAYLOAD_H

#include "engine/datatype.h"
#include "starpu/seam/seam.h"

struct payload {
    void *data; /* for the engine, with the datatype */
    const struct datatype *datatype;
    size_t length;   /* of the message; that of the handle until a receive has matched */
    size_t capacity; /* of the handle, unless its interface does the packing */
    bool any_length; /* only the sender knows it */

    struct _starpu_mpi_req *request;
    struct layout *layout; /* NULL unless it is known, and has gaps */
    bool has_user_type;    /* in the request */
    bool has_own_type;     /* made from the layout; on a device, for the latest part */
    MPI_Datatype own_type;
    void *measured; /* a packed copy that was made to learn the length */
};

/* Before a send. */
void payload_offer(struct payload *payload, struct _starpu_mpi_req *request);

/* Before a receive, and at its match, which may change the datatype. As in MPI, a short message
 * fills the start of the handle and leaves the rest. A length that does not fit ends the job. */
void payload_prepare(struct payload *payload, struct _starpu_mpi_req *request);
void *payload_place(struct payload *payload, size_t length);

/* After either. */
void payload_release(struct payload *payload);

#endif
