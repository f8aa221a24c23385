#include "starpu/data/remark.h"

#include <stdio.h>

#include "starpu/backend.h"
#include "starpu/request.h"

/* StarPU keeps a handle's coordinates. Its name goes only into traces. */
static int write_handle(starpu_data_handle_t handle, char text[REMARK_SIZE])
{
    starpu_data_handle_t whole = handle;

    while (whole->dimensions == 0 && seam_parent(whole) != NULL)
        whole = seam_parent(whole);
    if (whole->dimensions == 0)
        return 0;

    int length = sprintf(text, "%shandle ", whole != handle ? "part of " : "");

    for (unsigned i = 0; i < whole->dimensions; i++)
        length += sprintf(text + length, "%s%d", i == 0 ? "(" : ", ", whole->coordinates[i]);
    return length + sprintf(text + length, ")");
}

static const char *circumstance_of(const struct _starpu_mpi_req *request)
{
    if (request->backend->exchanged != NULL)
        return "of an exchange or a fetch";
    return request->node_tag.node.comm != backend_initial_comm ? "not on the initial communicator"
                                                               : NULL;
}

const char *remark_on(const struct _starpu_mpi_req *request, char text[REMARK_SIZE])
{
    const char *circumstance = circumstance_of(request);
    int length = write_handle(request->data_handle, text);

    if (length == 0)
        return circumstance;
    if (circumstance != NULL)
        sprintf(text + length, ", %s", circumstance);
    return text;
}
