/* An acquired handle's value as contiguous bytes. For the progress thread only. */
#ifndef RAMIFY_STARPU_DATA_PAYLOAD_H
#define RAMIFY_STARPU_DATA_PAYLOAD_H

#include "starpu/seam/seam.h"

enum payload_form {
    PAYLOAD_IN_PLACE, /* the handle's own memory */
    PAYLOAD_STRIDED,  /* a copy of a built-in array */
    PAYLOAD_DATATYPE, /* packed by MPI, with the user's datatype */
    PAYLOAD_PACKED,   /* packed by the interface */
};

struct payload {
    enum payload_form form;
    void *bytes;
    size_t length;
    bool any_length; /* only the sender knows it */
};

/* Before a send, and after it. */
void payload_pack(struct payload *payload, struct _starpu_mpi_req *request);
void payload_release(struct payload *payload, struct _starpu_mpi_req *request);

/* Before a receive, at its match, and after it. A length that does not fit ends the job. */
void payload_prepare(struct payload *payload, struct _starpu_mpi_req *request);
void *payload_place(struct payload *payload, struct _starpu_mpi_req *request, size_t length);
void payload_unpack(struct payload *payload, struct _starpu_mpi_req *request);

#endif
